/* A static inline header function has one address per file. The two copies of
   "visit" called from main must merge into one line. */
#include "util.h"
#include <stdio.h>

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 3; i++)
        sum += visit(i);
    for (int i = 0; i < 4; i++)
        sum += other_visit(i);
    sum += other(9);
    printf("sum %d\n", sum);
    return 0;
}
