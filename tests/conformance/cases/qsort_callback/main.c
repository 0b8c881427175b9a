/* Callbacks from uninstrumented libc are children of the nearest instrumented
   caller. Sorting two elements takes exactly one comparison. */
#include <stdio.h>
#include <stdlib.h>

static int key(const void *p)
{
    return *(const int *)p;
}
static int compare(const void *a, const void *b)
{
    return key(a) - key(b);
}

static int smaller(int a, int b)
{
    int v[2] = {a, b};
    qsort(v, 2, sizeof v[0], compare);
    return v[0];
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 6; i++)
        sum += smaller(i, 5 - i);
    printf("sum %d\n", sum);
    return 0;
}
