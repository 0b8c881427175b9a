#include "runtime/hooks/guesses.h"

enum {
    MANY_GUESSES = 8192,
    /* By then they have cost about as much as the pages of the large table will. */
    MISSES_BEFORE_GROWING = 4096,
    /* Tables are never freed, but pass to later threads. Past this many, threads make do with few guesses. */
    MOST_LARGE_TABLES = 512,
};

static uint32_t large_tables;

static void clear(struct node **slots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        slots[i] = &iflame_no_node;
}

static void use(struct guesses *guesses, int32_t misses_left)
{
    iflame_local.guesses = guesses->many ? guesses->many : guesses->few;
    uint32_t count = guesses->many ? MANY_GUESSES : FEW_GUESSES;
    iflame_local.guess_mask = (count - 1) * (uint32_t)sizeof(struct node *);
    iflame_local.misses_left = misses_left;
}

void iflame_guesses_start(struct guesses *guesses, bool forget)
{
    clear(guesses->few, FEW_GUESSES);
    if (forget && guesses->many)
        clear(guesses->many, MANY_GUESSES);
    use(guesses, guesses->many ? INT32_MAX : MISSES_BEFORE_GROWING);
}

void iflame_guesses_grow(struct guesses *guesses)
{
    struct pause pause;
    iflame_pause_begin(&pause);
    iflame_lock();
    if (!guesses->many && large_tables < MOST_LARGE_TABLES &&
        (guesses->many = iflame_allocate(MANY_GUESSES * sizeof(struct node *)))) {
        large_tables++;
        clear(guesses->many, MANY_GUESSES);
    }
    iflame_unlock();
    use(guesses, INT32_MAX);
    iflame_pause_end(&pause);
}
