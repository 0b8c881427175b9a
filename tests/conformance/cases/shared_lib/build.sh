# shellcheck shell=sh disable=SC2086,SC2016
$CC $FLAGS -fPIC -shared "$SRC/lib.c" -o libpart.so
$CC $FLAGS "$SRC/main.c" -L. -lpart -Wl,-rpath,'$ORIGIN' -o prog
