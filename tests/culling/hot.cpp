// A few tiny functions make nearly all calls: hot ROUNDS.
#include <iflame.h>
#include <stdlib.h>

static volatile unsigned state;

template <class T> struct Box {
    static T twice(T value)
    {
        return value + value;
    }
};

static inline __attribute__((always_inline)) void inlined()
{
    state = state * 3 + 1;
    state = state * 5 + 1;
}

__attribute__((noinline)) static void called(int amount)
{
    state = state * 7 + static_cast<unsigned>(amount);
}

static void called(char)
{
    state = 0;
}

static void rare()
{
    state = 1;
}

static void step(int i)
{
    if (i == 0)
        rare();
}

static void batch()
{
    IFLAME_ZONE("loop");
    auto add = [](int a, long b) { return a + static_cast<int>(b); };
    for (int i = 0; i < 50000; i++) {
        step(i);
        inlined();
        called(add(Box<int>::twice(i), Box<long>::twice(i)));
    }
    called('x');
}

int main(int argc, char **argv)
{
    for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--)
        batch();
}
