/* Serves made-up requests from a pool, an arena and a copying collector, and tells iflame of their blocks. */
#include <iflame.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 2000, POOL_SIZE = 16, ARENA_SIZE = 4096, SPACE_SIZE = 4096 };

/* A pool declares each block as it goes out and comes back. */
struct request {
    struct request *next_free;
    int number;
};

static struct request pool[POOL_SIZE], *free_requests;
static int pool_used;

static struct request *open_request(int number)
{
    struct request *request = free_requests ? free_requests : &pool[pool_used++];
    free_requests = request->next_free;
    *request = (struct request){NULL, number};
    iflame_heap_alloc("requests", request, sizeof *request, NULL);
    return request;
}

static void close_request(struct request *request)
{
    iflame_heap_free("requests", request);
    request->next_free = free_requests;
    free_requests = request;
}

/* An arena frees all its blocks at once, and can grow the last one in place. */
static char arena[ARENA_SIZE];
static size_t arena_used;

static char *arena_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = memcpy(arena + arena_used, text, size);
    arena_used += size;
    iflame_heap_alloc("scratch", copy, size, NULL);
    return copy;
}

static void arena_append(char *last, int number)
{
    arena_used += (size_t)snprintf(last + strlen(last), ARENA_SIZE - arena_used, "%d", number);
    iflame_heap_realloc("scratch", last, last, strlen(last) + 1);
}

static void arena_reset(void)
{
    iflame_heap_reset("scratch", arena, arena_used);
    arena_used = 0;
}

/* A collector moves the blocks that survive, and then resets the space that they have left. */
struct cell {
    struct cell *next;
    long value;
};

static struct cell spaces[2][SPACE_SIZE], *space = spaces[0];
static size_t space_used;
static struct cell *history, *digits; /* the roots */

static void evacuate(struct cell **link)
{
    for (; *link; link = &(*link)->next) {
        struct cell *copy = &space[space_used++];
        *copy = **link;
        iflame_heap_move("collected", *link, copy);
        *link = copy;
    }
}

static void collect(void)
{
    struct cell *old = space;
    space = spaces[old == spaces[0]];
    space_used = 0;
    evacuate(&history);
    evacuate(&digits);
    iflame_heap_reset("collected", old, sizeof spaces[0]);
}

static void push(struct cell **root, long value, const char *type)
{
    if (space_used == SPACE_SIZE)
        collect();
    struct cell *cell = &space[space_used++];
    *cell = (struct cell){*root, value};
    *root = cell;
    iflame_heap_alloc("collected", cell, sizeof *cell, type);
}

static long checksum(const char *path)
{
    long sum = 0;
    for (size_t i = 0; i < 20; i++)
        push(&digits, path[i % strlen(path)], "digit");
    for (; digits; digits = digits->next)
        sum += digits->value;
    return sum;
}

/* The first leak: nothing ever shortens the history. */
static void remember(long answer)
{
    push(&history, answer, "answer");
}

static void serve(int number)
{
    struct request *request = open_request(number);
    char *path = arena_copy("/items/");
    arena_append(path, request->number);
    remember(checksum(path));
    arena_reset();
    if (number % 500 != 0) /* the second leak */
        close_request(request);
}

int main(void)
{
    for (int number = 1; number <= REQUESTS; number++)
        serve(number);
    collect();
    printf("the last answer was %ld\n", history->value);
    return 0;
}
