# shellcheck shell=sh disable=SC2086
$CC $FLAGS -c "$SRC/bridge.c" -o bridge.o
$CXX $FLAGS "$SRC/main.cpp" bridge.o -o prog
