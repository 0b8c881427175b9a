#include "util.h"

int (*const other_visit)(int) = visit;
int other(int x)
{
    return visit(x) + visit(x + 1);
}
