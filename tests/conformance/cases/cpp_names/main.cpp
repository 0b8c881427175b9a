// Templates, overloads, operators, namespaces and virtual calls. Names have no
// return type or parameter list, so overloads merge into one line.
#include <stdio.h>

namespace geo
{
struct Shape {
    virtual int area() const = 0;
};
struct Square : Shape {
    int area() const override
    {
        return 4;
    }
};
struct Strip : Shape {
    int area() const override
    {
        return 7;
    }
};
template <typename T, int N> T scale(T x)
{
    return x * N;
}
} // namespace geo

namespace
{
struct Adder {
    int operator()(int x) const
    {
        return x + 1;
    }
    bool operator<(int x) const
    {
        return x > 0;
    }
};
} // namespace

static int pick(int x)
{
    return x;
}
static int pick(double x)
{
    return int(x);
}
static int measure(const geo::Shape &s)
{
    return s.area();
}

int main()
{
    static geo::Square square;
    static geo::Strip strip;
    Adder add;
    int sum = measure(square) + measure(strip) + measure(strip);
    sum += geo::scale<int, 2>(3) + int(geo::scale<long, 3>(4));
    sum += pick(1) + pick(2.0) + add(5) + (add < 1);
    printf("sum %d\n", sum);
}
