# shellcheck shell=sh disable=SC2086,SC2016
$PLAIN_CC -O2 -D_FORTIFY_SOURCE=2 -fPIC -shared "$SRC/plain.c" -o libplain.so
$CC $FLAGS "$SRC/main.c" -L. -lplain -Wl,-rpath,'$ORIGIN' -o prog
