/* Deep recursions whose last call is nearly a tail call: its result is part of a larger operand. */
/* NOLINTBEGIN(misc-no-recursion) */
#include <stdio.h>

enum { DEPTH = 1000 };

typedef int four_ints __attribute__((vector_size(16)));
typedef float four_floats __attribute__((vector_size(16)));

struct link {
    const struct link *next;
};

static const struct link ring[] = {{ring + 1}, {ring + 2}, {ring}};
static const int table[] = {3, 5, 6, 1, 2, 0, 4};

static const struct link *follow(int depth)
{
    return depth ? follow(depth - 1)->next : ring;
}

static int look_up(int depth)
{
    return depth ? table[look_up(depth - 1)] : 0;
}

static const int *point(int depth)
{
    return depth ? &table[*point(depth - 1)] : table;
}

static four_floats as_floats(int depth);

__attribute__((noinline)) static four_ints as_bits(int depth)
{
    return depth ? (four_ints)as_floats(depth) : (four_ints){1, 2, 3, 4};
}

__attribute__((noinline)) static four_floats as_floats(int depth)
{
    return (four_floats)as_bits(depth - 1);
}

int main(void)
{
    printf("%td %d %d %d\n", follow(DEPTH) - ring, look_up(DEPTH), *point(DEPTH), as_bits(DEPTH)[2]);
    return 0;
}
/* NOLINTEND(misc-no-recursion) */
