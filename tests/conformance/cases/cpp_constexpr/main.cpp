// A constexpr function with constant arguments may be evaluated at compile time
// even where that is not required. The source makes 10 calls.
#include <stdio.h>

static constexpr int square(int x)
{
    return x * x;
}

int main()
{
    int sum = 0;
    for (int i = 0; i < 10; i++)
        sum += square(3);
    printf("sum %d\n", sum);
}
