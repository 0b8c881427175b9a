/* An exception runs the cleanups of inlined functions, which the optimizer merges or moves out of a loop. */
#define APART __attribute__((noinline))

static volatile int failing;

APART void release() noexcept
{
    failing = failing;
}

APART void check(int step)
{
    if (step == failing)
        throw step;
}

struct Guard {
    __attribute__((no_instrument_function)) ~Guard()
    {
        release();
    }
};

static inline void first(int step)
{
    Guard guard;
    check(step);
}

static inline void second(int step)
{
    Guard guard;
    check(step);
}

APART void in_turn()
{
    first(1);
    second(2);
}

APART void in_loop(int steps)
{
    for (int step = 1; step <= steps; step++)
        first(step);
}

int main(int count, char **)
{
    for (int step = 0; step < 3; step++) {
        failing = step;
        try {
            in_turn();
        } catch (int) {
        }
        try {
            in_loop(count + 1);
        } catch (int) {
        }
    }
}
