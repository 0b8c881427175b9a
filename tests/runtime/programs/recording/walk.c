/* A seeded random walk of calls, returns and jumps: walk SEED. It keeps its own call tree, folded as the
 * manual says, and writes that to "paths" as folded stacks. It prints how often each function was jumped
 * out of. */
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define UNHOOKED __attribute__((no_instrument_function))

enum { FUNCTIONS = 4, STEPS = 12000, DEEPEST = 600, MOST_REPEATS = 64, DEEPEST_RECURSION = 256 };

static struct path {
    struct path *parent, *children[FUNCTIONS];
    int function, depth;
    long calls;
} paths[STEPS + 1] = {{.function = -1}};

static struct level {
    struct path *path;
    jmp_buf *landing;
} levels[DEEPEST + 1] = {{paths, NULL}};

static int path_count = 1, depth, steps, favourite;
static long jumped[FUNCTIONS];
static uint64_t state;

UNHOOKED static int random_below(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (uint64_t)limit);
}

UNHOOKED static struct path *path_of_call(struct path *caller, int function)
{
    struct path *nearest = NULL;
    int repeats = 0;
    for (struct path *path = caller; path; path = path->parent)
        if (path->function == function && repeats++ == 0)
            nearest = path;
    if (nearest && (repeats >= MOST_REPEATS || caller->depth >= DEEPEST_RECURSION))
        return nearest;
    if (!caller->children[function]) {
        paths[path_count] = (struct path){.parent = caller, .function = function, .depth = caller->depth + 1};
        caller->children[function] = &paths[path_count++];
    }
    return caller->children[function];
}

UNHOOKED static void enter(int function)
{
    struct path *path = path_of_call(levels[depth].path, function);
    path->calls++;
    levels[++depth] = (struct level){path, NULL};
}

UNHOOKED static void jump(void)
{
    int target = depth - random_below(random_below(8) ? 4 : DEEPEST);
    if (target < 0 || !levels[target].landing)
        return;
    for (; depth > target; depth--)
        jumped[levels[depth].path->function]++;
    longjmp(*levels[target].landing, 1);
}

UNHOOKED static void wander(void);

static void a(void)
{
    enter(0);
    wander();
}

/* Shares its caller's machine frame. */
__attribute__((always_inline)) static inline void b(void)
{
    enter(1);
    wander();
}

static void c(void)
{
    enter(2);
    jmp_buf landing;
    levels[depth].landing = &landing;
    setjmp(landing);
    wander();
}

static void d(void)
{
    enter(3);
    if (depth < DEEPEST && steps++ < STEPS)
        b();
    wander();
}

/* Goes down and comes up in turns, and has spells of calling one function, which makes for direct
 * recursion. */
static void wander(void)
{
    while (depth < DEEPEST && steps < STEPS && random_below(100) < (steps / 1000 % 2 ? 35 : 70)) {
        if (steps++ % 250 == 0)
            favourite = random_below(2 * FUNCTIONS);
        if (random_below(10) == 0)
            jump();
        int function = favourite < FUNCTIONS ? favourite : random_below(FUNCTIONS);
        if (function == 1)
            b();
        else
            (function == 0 ? a : function == 2 ? c : d)();
    }
    depth--;
}

UNHOOKED static void print_path(FILE *file, const struct path *path)
{
    if (path->depth > 1)
        print_path(file, path->parent);
    fprintf(file, path->depth > 1 ? ";%c" : "%c", 'a' + path->function);
}

UNHOOKED int main(int argc, char **argv)
{
    state = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    while (steps++ < STEPS)
        c();
    FILE *file = fopen("paths", "w");
    for (int i = 1; i < path_count; i++) {
        print_path(file, &paths[i]);
        fprintf(file, " %ld\n", paths[i].calls);
    }
    for (int i = 0; i < FUNCTIONS; i++)
        printf("%ld\n", jumped[i]);
    return fclose(file);
}
