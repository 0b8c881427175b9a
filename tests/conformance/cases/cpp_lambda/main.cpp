// Lambdas are counted like other functions, but each compiler names them its own way.
#include <stdio.h>

static int leaf(int x)
{
    return x + 1;
}

int main()
{
    int sum = 0;
    auto add = [&sum](int x) { sum += leaf(x); };
    int (*volatile plain)(int) = [](int x) { return leaf(x) * 2; };
    for (int i = 0; i < 3; i++)
        add(i);
    sum += plain(5);
    printf("sum %d\n", sum);
}
