#include "post/read/recorded/paths/known_waits.h"

#include "post/read/recorded/file/clock.h"
#include "post/read/recorded/file/events.h"
#include "post/support/hash.h"

#include <stdlib.h>

enum {
    /* A thread's ring holds far fewer, unless it was asked to keep every event. */
    MOST_EVENTS = 1 << 18,
    /* A wait's event and its part of a spell are measured apart, and may differ by this much. */
    SLACK_NS = 1000,
};

struct spell_list {
    struct trace_spell *items;
    size_t count, capacity;
};

/* An event fills its stretch, and names a node but no site. A slow call's wait names a site, and lies
 * somewhere within the call. */
struct known_wait {
    struct trace_spell spell;
    trace_ref node;
    bool is_for_lock;
};

struct wait_list {
    struct known_wait *items;
    size_t count, capacity;
};

struct wait_site {
    const struct site_entry *entry;
    uint32_t sibling; /* the next one of the same node, or MAP_ABSENT */
    bool takes_lock;
};

/* One thread's waits of one kind, blocked or preempted. They follow each other without overlap. */
struct chain {
    const struct thread_entry *thread;
    bool is_blocked;
    struct wait_site *sites;
    size_t site_count, site_capacity;
    struct map by_ref, by_node; /* to an index in `sites` */
    struct spell_list spells;
};

static bool is_lock_call(const struct trace_import *import, uint32_t call)
{
    static const char *const words[] = {"mutex", "rwlock", "mtx_", "_lock", "::lock"};
    uint32_t frame = call == MAP_ABSENT ? ROOT_FRAME : import->library_frames[call];
    for (size_t i = 0; frame != ROOT_FRAME && i < COUNT_OF(words); i++)
        if (strstr(import->profile->frames.items[frame].name, words[i]))
            return true;
    return false;
}

static void list_sites(struct chain *chain, const struct trace_import *import)
{
    const struct thread_entry *thread = chain->thread;
    for (size_t i = 0; i < thread->site_count; i++) {
        const struct site_entry *site = &thread->sites[i];
        if (site->record.kind != (chain->is_blocked ? TRACE_SITE_BLOCKED : TRACE_SITE_PREEMPTED))
            continue;
        /* A truncated call has no node, and neither have its events. */
        trace_ref node = find_node(thread, site->record.parent) == MAP_ABSENT ? 0 : site->record.parent;
        uint32_t index = (uint32_t)chain->site_count, first = map_intern(&chain->by_node, node, index);
        map_intern(&chain->by_ref, site->ref, index);
        APPEND_TO(chain->sites, chain->site_count, chain->site_capacity,
                  (struct wait_site){site, MAP_ABSENT, is_lock_call(import, site->call)});
        if (first != index) {
            chain->sites[index].sibling = chain->sites[first].sibling;
            chain->sites[first].sibling = index;
        }
    }
}

/* Of two that end together, the shorter comes first. It also sorts known waits, which start with a spell. */
static int compare_ends(const void *left, const void *right)
{
    const struct trace_spell *a = left;
    const struct trace_spell *b = right;
    int order = compare_numbers(a->end_ticks, b->end_ticks);
    order = order ? order : compare_numbers(b->start_ticks, a->start_ticks);
    return order ? order : compare_numbers(a->site, b->site);
}

static void sort_by_end(void *items, size_t count, size_t size)
{
    if (count)
        qsort(items, count, size, compare_ends);
}

/* For a slow call's wait, the earliest that this can be. */
static uint64_t middle_of(const struct trace_spell *wait)
{
    return wait->start_ticks + wait->ticks / 2;
}

static void mark_lock_waits(struct wait_list *waits, const struct spell_list *locks)
{
    for (size_t i = 0, lock = 0; i < waits->count; i++) {
        uint64_t middle = middle_of(&waits->items[i].spell);
        while (lock < locks->count && locks->items[lock].end_ticks < middle)
            lock++;
        waits->items[i].is_for_lock = lock < locks->count && locks->items[lock].start_ticks <= middle;
    }
}

static struct wait_list list_events(const struct chain *chain)
{
    uint64_t exact = chain->is_blocked ? TRACE_EVENT_BLOCKED : TRACE_EVENT_PREEMPTED;
    uint64_t rough = chain->is_blocked ? TRACE_EVENT_ABOUT_BLOCKED : TRACE_EVENT_ABOUT_PREEMPTED;
    struct wait_list waits = {0};
    struct spell_list locks = {0};
    for (size_t i = chain->thread->chunk_count; i-- > 0 && waits.count < MOST_EVENTS;) {
        struct event_reader reader = events_of_chunk(&chain->thread->chunks[i]);
        for (const struct raw_event *event = &reader.event; read_next_event(&reader);) {
            const struct trace_spell spell = {event->start, event->end, .ticks = event->end - event->start};
            if (event->kind == exact || event->kind == rough)
                APPEND(&waits, (struct known_wait){spell, .node = (trace_ref)event->subject});
            else if (event->kind == TRACE_EVENT_LOCK_WAIT)
                APPEND(&locks, spell);
        }
    }
    sort_by_end(waits.items, waits.count, sizeof(*waits.items));
    sort_by_end(locks.items, locks.count, sizeof(*locks.items));
    mark_lock_waits(&waits, &locks);
    free(locks.items);
    return waits;
}

/* The waits of the slow calls that ended by `until`. A call that is longer than the grain says less about
 * their time than the history does. */
static struct wait_list list_waits_of_calls(const struct chain *chain, uint64_t grain, uint64_t until)
{
    struct wait_list waits = {0};
    for (const struct breakdown_entry *entry = chain->thread->breakdowns; entry; entry = entry->next) {
        const struct trace_slow_call *call = &entry->record.call;
        uint64_t end = saturating_add(call->start_ticks, call->ticks);
        if (!entry->record.node || !entry->pieces || call->ticks > grain || end > until)
            continue;
        for (uint32_t i = 0; i < entry->record.count; i++) {
            const struct trace_piece *piece = &entry->pieces[i];
            uint64_t ticks = least_number(piece->inner_ticks, call->ticks);
            if (ticks && map_has(&chain->by_ref, piece->inner))
                APPEND(&waits,
                       (struct known_wait){.spell = {call->start_ticks, end, ticks, .site = piece->inner}});
        }
    }
    /* Calls nest, and each has the waits of those within it. Only the innermost count. */
    sort_by_end(waits.items, waits.count, sizeof(*waits.items));
    size_t kept = 0;
    for (size_t i = 0; i < waits.count; i++) {
        const struct trace_spell *spell = &waits.items[i].spell, *last = &waits.items[kept - !!kept].spell;
        if (!kept || spell->start_ticks >= last->end_ticks ||
            (spell->start_ticks == last->start_ticks && spell->end_ticks == last->end_ticks))
            waits.items[kept++] = waits.items[i];
    }
    waits.count = kept;
    return waits;
}

/* An event's function may wait in several library calls. Whether it was for a lock narrows them down. Among
 * the rest, the merged spell's own site goes first, and otherwise chance decides as it does in the history.
 */
static trace_ref choose_site(const struct chain *chain, const struct known_wait *wait, trace_ref own)
{
    trace_ref chosen = own;
    uint64_t all_ns = 0;
    int best_rank = 0;
    for (uint32_t i = map_find(&chain->by_node, wait->node); i != MAP_ABSENT; i = chain->sites[i].sibling) {
        const struct site_entry *site = chain->sites[i].entry;
        int rank = 2 * (chain->sites[i].takes_lock == wait->is_for_lock) + (site->ref == own);
        if (rank < best_rank || !site->record.ns)
            continue;
        all_ns = saturating_add(rank == best_rank ? all_ns : 0, site->record.ns);
        best_rank = rank;
        if (hash_pair(wait->spell.end_ticks, site->ref) % all_ns < site->record.ns)
            chosen = site->ref;
    }
    return chosen;
}

/* Adds the part of `rest` that is in proportion to a gap. `room` is the length of all gaps from here on. */
static void fill_gap(struct spell_list *out, struct trace_spell *rest, uint64_t *room, uint64_t from,
                     uint64_t to)
{
    if (to <= from || !*room)
        return;
    uint64_t ticks =
        least_number(scale_number(rest->ticks, (double)(to - from) / (double)*room), rest->ticks);
    if (ticks)
        APPEND(out, (struct trace_spell){from, to, ticks, .site = rest->site});
    rest->ticks -= ticks;
    *room = saturating_subtract(*room, to - from);
}

/* What the known waits leave of a spell lies between them, as far as there is room. Events leave no gaps but
 * the one before them. */
static void spread_rest(struct spell_list *out, struct trace_spell rest, const struct known_wait *first,
                        const struct known_wait *end)
{
    uint64_t from = rest.start_ticks, room = 0;
    uint64_t until = end[-1].spell.site ? rest.end_ticks : 0;
    for (const struct known_wait *wait = first; wait < end; from = wait++->spell.end_ticks)
        room += wait == first || wait[-1].spell.site ? saturating_subtract(wait->spell.start_ticks, from) : 0;
    room += saturating_subtract(until, from);
    if (room < rest.ticks) {
        APPEND(out,
               (struct trace_spell){rest.start_ticks, rest.end_ticks, rest.ticks - room, .site = rest.site});
        rest.ticks = room;
    }
    from = rest.start_ticks;
    for (const struct known_wait *wait = first; wait < end; from = wait++->spell.end_ticks)
        if (wait == first || wait[-1].spell.site)
            fill_gap(out, &rest, &room, from, wait->spell.start_ticks);
    fill_gap(out, &rest, &room, from, until);
}

/* Replaces one of the chain's spells with the known waits that were merged into it, and what is left. It
 * stays as it is if they are more than it holds, as when recording was paused during one of them. */
static void separate(struct spell_list *out, const struct chain *chain, const struct trace_spell *spell,
                     const struct known_wait *first, const struct known_wait *end, uint64_t slack)
{
    uint64_t known = 0;
    for (const struct known_wait *wait = first; wait < end; wait++)
        saturating_add_to(&known, wait->spell.ticks);
    slack *= (uint64_t)(end - first);
    bool is_one_wait = spell->ticks == spell->end_ticks - spell->start_ticks;
    if (known > saturating_add(spell->ticks, slack) || (is_one_wait && first->spell.site)) {
        APPEND(out, *spell);
        return;
    }
    struct trace_spell rest = *spell;
    for (const struct known_wait *wait = first; wait < end; wait++) {
        struct trace_spell part = wait->spell;
        /* The spell most likely has its site from this very wait, so a neighbour's suits the rest better. */
        if (part.site == spell->site && spell > chain->spells.items)
            rest.site = spell[-1].site;
        if (!part.site)
            part.site = is_one_wait ? spell->site : choose_site(chain, wait, spell->site);
        APPEND(out, part);
    }
    rest.ticks = saturating_subtract(spell->ticks, known);
    if (rest.ticks > slack)
        spread_rest(out, rest, first, end);
}

/* A slow call may have waited at one site several times. If it reaches far into two spells, nothing tells how
 * much of that is in either. */
static void drop_divided_waits(struct wait_list *waits, const struct spell_list *spells)
{
    size_t kept = 0;
    for (size_t i = 0, first = 0; i < waits->count; i++) {
        const struct trace_spell *wait = &waits->items[i].spell;
        while (first < spells->count && spells->items[first].end_ticks < middle_of(wait))
            first++;
        if (first + 1 >= spells->count ||
            spells->items[first + 1].start_ticks + wait->ticks / 2 >= wait->end_ticks)
            waits->items[kept++] = waits->items[i];
    }
    waits->count = kept;
}

/* A wait is in the first spell that ends after its middle. */
static void separate_chain(struct spell_list *out, struct chain *chain, const struct trace_file *trace)
{
    struct wait_list events = list_events(chain);
    struct wait_list waits = list_waits_of_calls(chain, trace->history.first.grain_ticks,
                                                 events.count ? events.items->spell.start_ticks : UINT64_MAX);
    sort_by_end(chain->spells.items, chain->spells.count, sizeof(*chain->spells.items));
    drop_divided_waits(&waits, &chain->spells);
    for (size_t i = 0; i < events.count; i++)
        APPEND(&waits, events.items[i]);
    uint64_t slack = whole_number(SLACK_NS / ns_per_tick(trace));
    for (size_t i = 0, next = 0; i < chain->spells.count; i++) {
        const struct trace_spell *spell = &chain->spells.items[i];
        size_t first = next;
        while (next < waits.count && middle_of(&waits.items[next].spell) <= spell->end_ticks)
            next++;
        if (first < next)
            separate(out, chain, spell, waits.items + first, waits.items + next, slack);
        else
            APPEND(out, *spell);
    }
    free(events.items);
    free(waits.items);
}

static void chain_deinit(struct chain *chain)
{
    free(chain->sites);
    free(chain->spells.items);
    map_deinit(&chain->by_ref);
    map_deinit(&chain->by_node);
}

void separate_known_waits(struct trace_import *import)
{
    struct history_entry *history = &import->trace.history;
    SCOPED_FREE struct chain *chains = allocate(2 * (size_t)import->trace.threads.count, sizeof(*chains));
    SCOPED(map_deinit) struct map chain_of_site = {0};
    uint32_t count = 0;
    FOR_EACH_ENTRY (thread_entry, thread, import->trace.threads) {
        for (int is_blocked = 0; is_blocked < 2; is_blocked++, count++) {
            chains[count] = (struct chain){thread, .is_blocked = is_blocked};
            list_sites(&chains[count], import);
            for (size_t i = 0; i < chains[count].site_count; i++)
                map_intern(&chain_of_site, chains[count].sites[i].entry->ref, count);
        }
    }
    struct spell_list out = {0};
    for (size_t i = 0; i < history->count; i++) {
        uint32_t index = map_find(&chain_of_site, history->spells[i].site);
        struct spell_list *list = index == MAP_ABSENT ? &out : &chains[index].spells;
        APPEND(list, history->spells[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (chains[i].spells.count)
            separate_chain(&out, &chains[i], &import->trace);
        chain_deinit(&chains[i]);
    }
    free(history->spells);
    *history = (struct history_entry){history->first, out.items, out.count, out.capacity};
}
