// Functions of the kinds that optimizers inline, clone and split. Each is called.
#include <cstdio>
#include <cstdlib>

static volatile int sink;

static inline void private_inline()
{
    sink = sink + 1;
}

namespace
{
struct Private {
    Private()
    {
        sink = sink + 2;
    }
    virtual ~Private()
    {
        sink = sink + 3;
    }
};
} // namespace

struct Public {
    explicit Public(int start)
    {
        sink = start;
    }
    ~Public()
    {
        sink = sink + 4;
    }
    void member() const
    {
        private_inline();
    }
};

template <typename Action> static void twice(Action action)
{
    action();
    action();
}

__attribute__((noinline)) static int cloned(int used, int constant)
{
    for (int i = 0; i < used; i++)
        sink = sink * constant;
    return sink;
}

int with_cold_part(int value);
__attribute__((noinline)) int with_cold_part(int value)
{
    if (value == 12345) {
        std::puts("never");
        std::abort();
    }
    return value + sink;
}

extern "C" {
static void split(int count)
{
    if (__builtin_expect(count < 100, 1))
        return;
    for (int i = 0; i < count; i++)
        std::printf("%d %d %d %d\n", i, sink, sink * 2, sink * 3);
    std::printf("%d %d %d\n", sink, sink, sink);
    std::printf("%d %d\n", sink, sink);
}
}

int main(int argc, char **)
{
    Private *volatile object = new Private;
    delete object;
    Private on_stack;
    Public visible(argc);
    visible.member();
    twice([] { private_inline(); });
    twice([](int step = 5) { sink = sink + step; });
    twice([](long step = 6) {
        sink = sink + static_cast<int>(step);
        [] { sink = sink + 7; }();
        sink = sink + 8;
    });
    split(argc);
    split(sink % 2);
    split(sink % 3);
    return cloned(argc, 7) + with_cold_part(argc) == 54321;
}
