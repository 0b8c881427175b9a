#include "../include/shared.h"

__attribute__((noinline)) static int step(int value)
{
    return from_header(value) - 7;
}

__attribute__((noinline, used)) int right(int value)
{
    return step(value) * 2;
}
