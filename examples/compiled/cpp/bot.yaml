library: bot.so
build: [c++, -O2, -shared, -fPIC, -o, bot.so, bot.cpp]
