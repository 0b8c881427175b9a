#include "../include/shared.h"

__attribute__((noinline)) static int step(int value)
{
    return from_header(value) + 1;
}

__attribute__((noinline, used)) int left(int value)
{
    return step(value) * 2;
}
