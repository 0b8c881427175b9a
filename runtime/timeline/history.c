#include "runtime/timeline/history.h"

#include "runtime/state/thread.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/trace/records.h"
#include "runtime/trace_history.h"

enum {
    FIRST_GRAIN_NS = 1000000,
    /* A block's size follows the pool's, so that a short run takes little. */
    SMALLEST_BLOCK = 8,
    LARGEST_BLOCK = 2048,
    MOST_BLOCKS = 96,
    /* A thread sweeps only so far at a time. Sweeping therefore starts while a share of the pool is still
     * spare, which lasts for many sweeps that free nothing. */
    LONGEST_STRIDE = 256,
    SPARE_DIVISOR = 16,
    POOR_SWEEP_DIVISOR = 8,
    /* Long waits at one site are joined only across a gap this many times shorter. */
    GAP_DIVISOR = 1024,
};

enum chain { RUNNING, BLOCKED, PREEMPTED };

/* A *link* names a spell by its block and its place there, and 0 is none. A spell's `own` is the link to the
 * next one in its chain, or in the list of free ones, plus IS_WAIT. */
enum { FIRST_LINK = LARGEST_BLOCK, IS_WAIT = 1 << 30 };

static struct history {
    uint32_t lock; /* not the process's, which a snapshot holds for long */
    struct trace_history *blocks[MOST_BLOCKS];
    uint32_t block_count, capacity;
    uint32_t spare; /* how many spells are free, or have never been used */
    uint32_t free, unused;
    uint32_t swept; /* where the sweep goes on */
    uint32_t freed; /* by this sweep */
    bool is_full;
    uint64_t grain; /* may be read without the lock */
} history;

void iflame_history_restart(void)
{
    history.lock = history.block_count = history.capacity = history.spare = history.free = history.freed = 0;
    history.is_full = false;
}

static struct trace_spell *spell_at(uint32_t link)
{
    return (struct trace_spell *)(history.blocks[link / LARGEST_BLOCK - 1] + 1) + link % LARGEST_BLOCK;
}

/* The next place in the pool, which may be the first of a block that is yet to come. */
static uint32_t place_after(uint32_t link)
{
    uint32_t block = link / LARGEST_BLOCK;
    return link % LARGEST_BLOCK + 1 < history.blocks[block - 1]->capacity ? link + 1
                                                                          : (block + 1) * LARGEST_BLOCK;
}

static uint32_t next_link(const struct trace_spell *spell)
{
    return spell->own & ~(uint32_t)IS_WAIT;
}

static void set_grain(uint64_t ticks)
{
    __atomic_store_n(&history.grain, ticks, __ATOMIC_RELAXED);
    history.blocks[0]->grain_ticks = ticks;
}

static bool add_block(void)
{
    uint32_t capacity = (uint32_t)iflame_smaller(history.capacity / 4 + SMALLEST_BLOCK, LARGEST_BLOCK);
    size_t size = sizeof(struct trace_history) + capacity * sizeof(struct trace_spell);
    if (history.block_count == MOST_BLOCKS)
        return false;
    iflame_lock();
    struct trace_history *block =
        iflame_records_reserve(TRACE_RECORD_HISTORY, size, WANTED_FOR_HISTORY, NULL);
    if (block) {
        block->capacity = capacity;
        block->spells_at = sizeof *block;
        iflame_records_publish();
    }
    iflame_unlock();
    if (!block)
        return false;
    history.blocks[history.block_count++] = block;
    history.capacity += capacity;
    history.spare += capacity;
    if (history.block_count == 1) {
        history.unused = history.swept = FIRST_LINK;
        set_grain(iflame_ticks_of(FIRST_GRAIN_NS));
    }
    return true;
}

/* The clock's low bits are noise, which this spreads over the word. */
static uint64_t random_number(uint64_t ticks)
{
    ticks *= HASH_FACTOR;
    ticks = (ticks ^ ticks >> 32) * HASH_FACTOR;
    return ticks ^ ticks >> 29;
}

static void absorb(struct trace_spell *spell, const struct trace_spell *later)
{
    spell->end_ticks = later->end_ticks > spell->end_ticks ? later->end_ticks : spell->end_ticks;
    spell->ticks += later->ticks;
    if (random_number(later->end_ticks + spell->ticks) % spell->ticks < later->ticks)
        spell->site = later->site;
}

static bool are_within_grain(const struct trace_spell *spell, const struct trace_spell *later)
{
    return later->end_ticks - spell->start_ticks <= __atomic_load_n(&history.grain, __ATOMIC_RELAXED);
}

static bool is_long_wait(const struct trace_spell *spell)
{
    return spell->ticks > history.grain && spell->ticks == spell->end_ticks - spell->start_ticks;
}

/* An idle thread wakes now and then, only to wait in the same place again. Any length of that is one spell,
 * which leaves the pool to the threads that work. */
static bool are_one_idle_stretch(const struct trace_spell *spell, const struct trace_spell *later)
{
    uint64_t length = later->end_ticks - spell->start_ticks;
    uint64_t gaps = length - iflame_smaller(length, spell->ticks + later->ticks);
    return spell->own & IS_WAIT && spell->site == later->site && gaps <= history.grain &&
           (gaps <= length / GAP_DIVISOR || !(is_long_wait(spell) || is_long_wait(later)));
}

/* A process that is killed in the midst of this loses the later spell, and no more. */
static void merge_with_next(struct trace_spell *spell)
{
    uint32_t link = next_link(spell);
    struct trace_spell *next = link && spell->site ? spell_at(link) : NULL;
    if (!next || !next_link(next) || !(are_within_grain(spell, next) || are_one_idle_stretch(spell, next)))
        return;
    const struct trace_spell later = *next;
    next->site = 0;
    SIGNAL_FENCE();
    absorb(spell, &later);
    spell->own = later.own;
    next->own = history.free;
    history.free = link;
    history.spare++;
    history.freed++;
}

static bool is_short_of_spells(void)
{
    return history.spare <= history.capacity / SPARE_DIVISOR;
}

static void sweep(void)
{
    for (int step = 0; step < LONGEST_STRIDE && is_short_of_spells(); step++) {
        merge_with_next(spell_at(history.swept));
        history.swept = place_after(history.swept);
        if (history.swept / LARGEST_BLOCK <= history.block_count)
            continue;
        if (history.freed <= history.capacity / POOR_SWEEP_DIVISOR &&
            history.grain < iflame_local.bookkeeping_start - iflame_header->start_ticks)
            set_grain(2 * history.grain);
        history.swept = FIRST_LINK;
        history.freed = 0;
    }
}

/* Returns 0 if there is none. */
static uint32_t take_spell(void)
{
    if (is_short_of_spells() && !history.is_full)
        history.is_full = !add_block();
    if (history.is_full && history.capacity)
        sweep();
    if (!history.spare)
        return 0;
    history.spare--;
    uint32_t link = history.free ? history.free : history.unused;
    if (history.free)
        history.free = spell_at(link)->own;
    else
        history.unused = place_after(link);
    return link;
}

static void append(struct trace_spell **last, const struct trace_spell *added)
{
    iflame_lock_word(&history.lock);
    uint32_t link = take_spell();
    if (link) {
        struct trace_spell *spell = spell_at(link);
        *spell = (struct trace_spell){added->start_ticks, added->end_ticks, added->ticks, 0, added->own};
        /* Pairs with a reader of the live file, which skips a spell without a site. */
        __atomic_store_n(&spell->site, added->site, __ATOMIC_RELEASE);
        if (*last)
            (*last)->own |= link;
        *last = spell;
    } else if (history.capacity) {
        history.blocks[0]->lost_ticks += added->ticks;
    }
    iflame_unlock_word(&history.lock);
}

/* A wait is stored without the time for which recording was paused. If it still is, that time came last. */
static void allow_for_pause(struct trace_spell *spell, const struct window *window)
{
    uint64_t off = iflame_smaller(iflame_ticks_of(window->off_ns), spell->start_ticks);
    spell->start_ticks -= off;
    spell->end_ticks -= window->process_was_off ? off : 0;
}

void iflame_history_add(struct tree *tree, trace_ref site, enum trace_site_kind kind, uint64_t ns)
{
    enum chain chain = kind == TRACE_SITE_BLOCKED     ? BLOCKED
                       : kind == TRACE_SITE_PREEMPTED ? PREEMPTED
                                                      : RUNNING;
    struct trace_spell **last = tree->sites.last_spells;
    uint64_t now = iflame_local.bookkeeping_start, ticks = iflame_smaller(iflame_ticks_of(ns), now);
    struct trace_spell added = {now - ticks, now, ticks, site, chain == RUNNING ? 0 : IS_WAIT};
    if (!ticks || !iflame_tree_is_current(tree))
        return;
    if (chain != RUNNING && iflame_local.thread->window.off_ns)
        allow_for_pause(&added, &iflame_local.thread->window);
    /* A sample stands for time that its thread ran, and so must not reach back into a sleep. */
    if (chain == RUNNING && last[BLOCKED] && last[BLOCKED]->end_ticks > added.start_ticks)
        added.start_ticks = iflame_smaller(last[BLOCKED]->end_ticks, now - 1);
    if (last[chain] && are_within_grain(last[chain], &added))
        absorb(last[chain], &added);
    else
        append(&last[chain], &added);
}
