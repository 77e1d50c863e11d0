library: bot.so
build: [rustc, -O, --edition=2021, --crate-type=cdylib, -o, bot.so, bot.rs]
