# shellcheck shell=sh disable=SC2086
$CC $FLAGS -fPIC -shared "$SRC/red.c" -o libred.so
$CC $FLAGS -fPIC -shared "$SRC/tan.c" -o libtan.so
$CC $FLAGS "$SRC/main.c" -ldl -o prog
