// Functions that gcc gives one place in the source. One of each pair is frequent, and the other rare.
#include <compare>
#include <new>

static volatile int state;

struct Member {
    Member()
    {
        state = 1;
    }
    ~Member()
    {
        state = 2;
    }
};

struct Any {
    template <class T> operator T()
    {
        return static_cast<T>(state);
    }
};

class Ordered
{
    int value = 0;

  public:
    auto operator<=>(const Ordered &) const = default;
};

namespace
{
struct Hidden {
    Member member;
};
} // namespace

class Page
{
    Member member;

  public:
    void PageUp()
    {
    }
};

template <class T> struct Box {
    Member member;
};

template <class T> static void repeat(T value, int times)
{
    auto step = [](T) {
        state = 3;
        state = 4;
    };
    while (times--)
        step(value);
}

int main()
{
    const int often = 200000;
    auto plain = [] {
        state = 5;
        state = 6;
    };
    Ordered left;
    Ordered right;
    Any any;
    char room;
    for (int i = 0; i < often; i++) {
        plain();
        state = any;
        state = left < right;
        new (&room) Hidden;
        new (&room) Page;
        new (&room) Box<int>;
    }
    repeat(1, often);

    void (*pointer)() = plain;
    pointer();
    state = static_cast<short>(any);
    state = left == right;
    Hidden hidden;
    Page().PageUp();
    Box<int> box;
    repeat(1.0, 1);
}
