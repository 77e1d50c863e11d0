library: bot.so
build: [cc, -O2, -shared, -fPIC, -o, bot.so, bot.c]
