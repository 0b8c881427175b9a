/* Does its work differently when it is built with -DAFTER=1. */
#ifndef AFTER
#define AFTER 0
#endif

static volatile unsigned long sink;

#define SPIN(rounds)                                                                                         \
    do {                                                                                                     \
        for (long spun = 0; spun < (rounds); spun++)                                                         \
            sink += sink / 3;                                                                                \
    } while (0)

static void lookup(void)
{
    SPIN(4000);
}

static void parse_row(void)
{
    for (int i = 0; i < (AFTER ? 40 : 1); i++)
        lookup();
    SPIN(40000);
}

static void checksum(void)
{
    SPIN(AFTER ? 3000000 : 1000000);
}

static void flush(void)
{
    SPIN(AFTER ? 2000000 : 3000);
}

static void steady(void)
{
    SPIN(500000);
}

static void old_cache(void)
{
    SPIN(3000000);
}

static void new_index(void)
{
    SPIN(2000000);
}

static void tiny(void)
{
}

int main(void)
{
    for (int i = 0; i < 30; i++)
        parse_row();
    checksum();
    for (int i = 0; i < (AFTER ? 10 : 20); i++)
        flush();
    for (int i = 0; i < 8; i++)
        steady();
    (AFTER ? new_index : old_cache)();
    for (int i = 0; i < 5 + AFTER; i++)
        tiny();
    return 0;
}
