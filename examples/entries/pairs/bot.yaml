# A program in C that speaks the ACPC protocol.
build: [cc, -O2, -o, pairs, pairs.c]
command: [./pairs]
protocol: acpc
