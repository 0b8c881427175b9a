#include "post/read/strays.h"

#include "post/support/hash.h"
#include "post/support/numbers.h"

struct tally {
    const char *first;
    size_t count;
};

static void add(struct tally *tally, const struct source *source)
{
    tally->first = tally->count++ ? tally->first : source->path;
}

static const char *spell(struct arena *arena, struct tally tally)
{
    return tally.count == 1
               ? tally.first
               : arena_print(arena, "%s and %s more", tally.first, format_count(tally.count - 1).text);
}

static uint64_t process_of(const struct trace_header *header)
{
    const uint64_t facts[] = {header->pid, header->start_unix_ns, header->start_ticks};
    return hash_bytes(facts, sizeof(facts), 0);
}

/* A plain copy of a running process's trace has no end, and may be older than a snapshot. */
static bool is_later(const struct source *one, const struct source *other)
{
    const struct trace_header *a = &one->glance.header, *b = &other->glance.header;
    if (a->used != b->used)
        return a->used > b->used;
    if (one->glance.is_pointer != other->glance.is_pointer)
        return one->glance.is_pointer;
    if ((a->state == TRACE_STATE_SNAPSHOT) != (b->state == TRACE_STATE_SNAPSHOT))
        return b->state == TRACE_STATE_SNAPSHOT;
    return a->end_ticks != b->end_ticks ? a->end_ticks > b->end_ticks : !one->in_folder;
}

/* Marks all but the latest trace of each process. */
static void mark_copies(const struct sources *sources, bool *is_copy)
{
    SCOPED(map_deinit) struct map processes = {0};
    SCOPED_FREE size_t *latest = allocate(sources->count, sizeof(*latest));
    for (size_t i = 0; i < sources->count; i++) {
        const struct source *source = &sources->items[i];
        if (!source->glance.is_recorded)
            continue;
        uint32_t first = map_intern(&processes, process_of(&source->glance.header), (uint32_t)i);
        bool is_latest = first == i || is_later(source, &sources->items[latest[first]]);
        if (first != i)
            is_copy[is_latest ? latest[first] : i] = true;
        if (is_latest)
            latest[first] = i;
    }
}

static struct map find_name_holders(const struct sources *sources)
{
    struct map holders = {0};
    for (const struct source *source = sources->items; source < sources->items + sources->count; source++)
        if (source_holds_name(source))
            map_add(&holders, source->glance.header.name_holder);
    return holders;
}

static bool is_left_over(const struct source *source, const struct map *holders)
{
    uint64_t holder = source->glance.is_recorded ? source->glance.header.name_holder : 0;
    return holder && holders->count > 0 && !map_has(holders, holder);
}

void sources_drop_strays(struct sources *sources, struct profile *notices)
{
    if (sources->count < 2)
        return;
    SCOPED_FREE bool *is_copy = allocate(sources->count, sizeof(*is_copy));
    mark_copies(sources, is_copy);
    SCOPED(map_deinit) struct map holders = find_name_holders(sources);
    struct tally copies = {0}, left_over = {0}, named = {0};
    size_t kept = 0;
    for (size_t i = 0; i < sources->count; i++) {
        const struct source *source = &sources->items[i];
        bool is_old = is_left_over(source, &holders);
        if (source->in_folder && (is_old || is_copy[i]))
            add(is_old ? &left_over : &copies, source);
        else if (is_old && trace_is_child(&source->glance.header))
            add(&named, source);
        if (!source->in_folder || !(is_old || is_copy[i]))
            sources->items[kept++] = *source;
    }
    sources->count = kept;
    if (copies.count)
        profile_notice(notices, NOTICE_HINT, "left out snapshots and copies of other inputs: %s",
                       spell(&notices->arena, copies));
    if (left_over.count)
        profile_notice(notices, NOTICE_HINT,
                       "left out what remains of earlier runs: %s. To add up several runs, record them with "
                       "IFLAME_OUTPUT=FOLDER/.",
                       spell(&notices->arena, left_over));
    if (named.count)
        profile_notice(
            notices, NOTICE_WARNING,
            "children of other runs are added in: %s. Name the folder to get the latest run alone.",
            spell(&notices->arena, named));
}
