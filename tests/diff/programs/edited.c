/* Works differently when EDITED is in its environment. The cause that moves most is one more call of
 * load_table. parse_row gains more calls, and is wider in a graph, but only follows it. */
#include <stdlib.h>

static int edited;
static void *volatile block;

static void allocate(size_t size)
{
    block = malloc(size);
    free(block);
}

static void parse_row(void)
{
}

static void load_table(void)
{
    for (int i = 0; i < 1000; i++)
        parse_row();
}

static void check(void)
{
    for (int i = 0; i < 30; i++)
        parse_row();
}

static void log_line(void)
{
}

static void poll_once(void)
{
}

static void build_index(void)
{
    block = malloc(edited ? 1 << 20 : 1 << 10);
    free(block);
}

#define STEADY(name)                                                                                         \
    static void name(void)                                                                                   \
    {                                                                                                        \
        allocate(1);                                                                                         \
    }
#define EACH(DO) DO(s0) DO(s1) DO(s2) DO(s3) DO(s4) DO(s5) DO(s6) DO(s7) DO(s8) DO(s9) DO(s10) DO(s11)
#define CALL(name) name();
EACH(STEADY)

int main(void)
{
    edited = getenv("EDITED") != NULL;
    for (int i = 0; i < 9 + edited; i++)
        poll_once();
    for (int i = 0; i < 5000 + 200 * edited; i++)
        log_line();
    for (int i = 0; i < 2 + edited; i++)
        load_table();
    check();
    build_index();
    EACH(CALL)
    return 0;
}
