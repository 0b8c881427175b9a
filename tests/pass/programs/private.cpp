/* Spends CPU time in four inlined functions that gcc's own debug information cannot tell apart. */
#include <ctime>

namespace
{

volatile unsigned long sink;

template <class Number> struct Box {
    static Number mix(Number x)
    {
        /* The samples of the last division fall on the next instruction, which may be the caller's. */
        return x * (x + 1) / ((x & 7) + 1) / ((x & 3) + 1) + 12345;
    }
};

template <class Step> void repeat(Step step)
{
    for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10; std::clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink = step(sink);
}

} // namespace

int main()
{
    repeat([](unsigned long x) { return Box<unsigned>::mix(static_cast<unsigned>(x)) / (x | 1) + 99; });
    repeat([](unsigned long x) { return Box<unsigned long>::mix(x) / (x | 3) + 77; });
}
