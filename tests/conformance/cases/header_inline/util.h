#ifndef UTIL_H
#define UTIL_H
static inline int visit(int x)
{
    return 2 * x + 1;
}
int other(int x);
extern int (*const other_visit)(int);
#endif
