// Functions of every form, several with names that are parts of each other's.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ADD_TEN(x) x + x + x + x + x + x + x + x + x + x
#define ADD_THOUSAND(x) ADD_TEN(ADD_TEN(ADD_TEN(x)))
#define DEFINE_FAR_RIGHT(name)                                                                               \
    int far_left(int x)                                                                                      \
    {                                                                                                        \
        return ADD_THOUSAND(x);                                                                              \
    }                                                                                                        \
    int name()                                                                                               \
    {                                                                                                        \
        return far_left(0);                                                                                  \
    }

const char *decoy = R"x(
# 1 "decoy.h"
int parse(" )x";
int million = 1'000'000;

int parse(int x)
{
    return x;
}
int parse(double)
{
    return 0;
}
int parse_row()
{
    return parse(1) + parse(1.0);
}
static inline __attribute__((always_inline)) int reparse()
{
    return parse_row();
}
DEFINE_FAR_RIGHT(far_right)

namespace io
{
int parse()
{
    return 0;
}
template <class T> T twice(T x)
{
    return x + x;
}
template <class T> struct Box {
    int open();
    bool operator<(int) const
    {
        return true;
    }
    bool operator<<(int) const
    {
        return true;
    }
};
template <class T> int Box<T>::open()
{
    return 0;
}
struct Member {
    Member()
    {
    }
    ~Member()
    {
    }
};
struct Implicit {
    Member member;
};
} // namespace io

namespace
{
int hidden()
{
    return 0;
}
} // namespace

int main()
{
    io::Implicit implicit;
    io::Box<int> box;
    io::Box<io::Box<char>> boxes;
    int sum = reparse() + far_right() + io::parse() + hidden();
    sum += io::twice(1) + (int)io::twice(1.0) + box.open() + boxes.open();
    sum += (box < 1) + (box << 1);
    return sum != 7;
}
