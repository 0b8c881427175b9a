/* The program supplies an instrumented malloc. A hook that allocates would recurse
   or change the checksum. Output avoids stdio streams, which allocate. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Alignas(16) char arena[1 << 22];
static size_t used;

static void *carve(size_t n)
{
    size_t total = 16 + (n + 15) / 16 * 16;
    if (n > sizeof arena || total > sizeof arena - used)
        return NULL;
    char *p = arena + used;
    used += total;
    memcpy(p, &n, sizeof n);
    return p + 16;
}

void *malloc(size_t n)
{
    return carve(n);
}
void *calloc(size_t count, size_t n)
{
    return carve(count * n);
}
void free(void *p)
{
    (void)p;
}

void *realloc(void *p, size_t n)
{
    size_t old = 0;
    void *q = carve(n);
    if (p && q) {
        memcpy(&old, (char *)p - 16, sizeof old);
        memcpy(q, p, old < n ? old : n);
    }
    return q;
}

static void *(*volatile get)(size_t) = malloc;
static void (*volatile put)(void *) = free;

static void churn(void)
{
    put(get(40));
}

int main(void)
{
    char line[32];
    for (int i = 0; i < 5; i++)
        churn();
    int n = snprintf(line, sizeof line, "sum %zu\n", used);
    return write(1, line, (size_t)n) != n;
}
