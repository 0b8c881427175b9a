/* Hashes a list from its far end, so that most calls are deep enough to be folded: recursion [ROUNDS]. */
#include <stdio.h>
#include <stdlib.h>

/* uftrace stops at a depth of 1,024 unless told otherwise. */
enum { DEPTH = 1000, WALKS_A_ROUND = 1000 };

struct link {
    const struct link *next;
    unsigned value;
};

// NOLINTNEXTLINE(misc-no-recursion): the recursion is what is measured
static unsigned hash_from(const struct link *link)
{
    unsigned rest = link->next ? hash_from(link->next) : 0;
    return (rest ^ rest >> 15 ^ link->value) * 2654435761U;
}

int main(int argc, char **argv)
{
    static struct link list[DEPTH];
    for (int i = 1; i < DEPTH; i++)
        list[i - 1].next = &list[i];
    unsigned hash = 1;
    for (int walk = (argc > 1 ? atoi(argv[1]) : 1) * WALKS_A_ROUND; walk > 0; walk--) {
        list[walk % DEPTH].value = hash;
        hash = hash_from(list);
    }
    printf("%u\n", hash);
    return 0;
}
