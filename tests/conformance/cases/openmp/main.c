/* An OpenMP loop body is outlined by the compiler. The frames above "work" depend
   on the compiler, but its counts over all paths must add up to 8. */
#include <stdio.h>

static int work(int x)
{
    return x * x;
}

static int total(void)
{
    int sum = 0;
#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : sum)
    for (int i = 0; i < 8; i++)
        sum += work(i);
    return sum;
}

int main(void)
{
    printf("sum %d\n", total());
    return 0;
}
