// Inlined calls that end in the same throw, which the optimizer may make one.
#define INLINED __attribute__((always_inline)) inline

[[noreturn]] __attribute__((noinline)) void fail(int code)
{
    throw code;
}

INLINED void check_low(int x)
{
    if (x < 3)
        fail(1);
}

INLINED void check_high(int x)
{
    if (x > 4)
        fail(2);
}

int main(int count, char **)
{
    int sum = 0;
    for (int i = 0; i < 10 * count; i++) {
        try {
            check_low(i);
            check_high(i);
        } catch (int code) {
            sum += code;
        }
    }
    return sum != 13;
}
