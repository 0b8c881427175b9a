#include "post/commands/fleet/push/reading.h"

#include "post/commands/fleet/influx/syntax.h"
#include "post/commands/fleet/support/times.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "post/transform/gather.h"

#include <inttypes.h>
#include <string.h>

/* A series' key and a field's name may take 65,535 bytes together. */
enum { TAGS_BYTES_MAX = 65000 };

/* Databases hold these hashes, in which a missing text has no part. */
static uint64_t hash_if_known(const char *text, uint64_t seed)
{
    return text ? hash_text(text, seed) : seed;
}

/* Since the lowest integer is no literal in InfluxQL, and 0 is what a missing field reads as. */
static int64_t positive(uint64_t hash)
{
    return hash >> 1 ? (int64_t)(hash >> 1) : 1;
}

static const char *main_build_id(const struct run *run)
{
    for (size_t i = 0; i < run->module_count; i++)
        if (run->modules[i].is_main)
            return run->modules[i].build_id;
    return NULL;
}

static struct label stored_tag(struct arena *arena, struct label tag)
{
    return (struct label){stored_tag_key(arena, tag.key), influx_encode(arena, or_empty(tag.value))};
}

static const char *spell_tags(struct arena *arena, const struct run *run, const struct label_set *given)
{
    const struct label facts[] = {
        {"host", run->host}, {"program", run_executable(run)}, {"build_id", main_build_id(run)}};
    const struct label_set sets[] = {{facts, COUNT_OF(facts)}, {run->tags, run->tag_count}, *given};
    struct label *tags =
        arena_allocate(arena, COUNT_OF(facts) + run->tag_count + given->count, sizeof(*tags));
    size_t count = 0;
    for (const struct label_set *set = sets; set < sets + COUNT_OF(sets); set++)
        for (size_t i = 0; i < set->count; i++)
            labels_put(tags, &count, stored_tag(arena, set->items[i]));

    const char *text = "";
    for (size_t i = 0; i < count; i++)
        if (*tags[i].value)
            text = arena_join(arena, text, "", line_protocol_tag(arena, tags[i].key, tags[i].value));
    return text;
}

static bool identify(struct reading *reading, const struct label_set *given, struct error *error)
{
    struct arena *arena = &reading->arena;
    const struct run *run = reading->run;
    const char *tags = spell_tags(arena, run, given);
    uint64_t tagset = hash_if_known(tags, 0);
    reading->tags = arena_print(arena, "%s,tagset=%s", tags, format_id(tagset).text);
    const char *birth = arena_print(arena, "%" PRIu32 " %" PRIu64 " %" PRIu64, run->pid, run->start_unix_ns,
                                    run->start_monotonic_ns);
    reading->process = positive(hash_if_known(run->host, hash_if_known(birth, tagset)));
    reading->in_tagset = arena_print(arena, "tagset = '%s'", format_id(tagset).text);
    reading->is_own = arena_print(arena, "%s AND process_key = %" PRId64 " AND time >= %" PRIu64,
                                  reading->in_tagset, reading->process, run->start_unix_ns);
    return strlen(reading->tags) <= TAGS_BYTES_MAX ||
           fail(error, "Use fewer or shorter tags.",
                "%s: its tags take %s bytes, and a series key has room for %s", run->input,
                format_count(strlen(reading->tags)).text, format_count(TAGS_BYTES_MAX).text);
}

/* Returns false if a value does not fit a field. */
static bool add_paths(struct reading *reading, const struct tree *tree)
{
    SCOPED_FREE uint64_t *paths = allocate(tree->count, sizeof(*paths));
    bool fits = true;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        uint64_t frame = i == ROOT_NODE ? 0 : reading->frames->items[node->frame].id;
        paths[i] = i == ROOT_NODE ? ROOT_PATH : path_hash(paths[node->parent], frame);
        struct path_total *total = totals_at(&reading->totals, paths[i], paths[node->parent], frame);
        total->traits |= traits_of(&node->measures);
        for (size_t field = 0; field < PATH_FIELD_COUNT; field++)
            fits &= !__builtin_add_overflow(total->values[field],
                                            node->measures.values[path_fields[field].metric],
                                            &total->values[field]);
    }
    return fits;
}

static bool add_up(struct reading *reading, struct profile *profile, struct run *run, struct error *error)
{
    struct tree tree;
    tree_init(&tree);
    gather_run(&tree, profile, run, &(struct thread_choice){0});
    bool fits = add_paths(reading, &tree);
    tree_deinit(&tree);
    for (size_t i = 0; i < RUN_FIELD_COUNT; i++) {
        uint64_t value;
        memcpy(&value, (const char *)run + run_fields[i].offset, sizeof(value));
        reading->totals.run_values[i] = (int64_t)value;
        fits &= value <= INT64_MAX;
    }

    uint64_t calls = 0;
    for (const struct thread *thread = run->threads; thread; thread = thread->next)
        saturating_add_to(&calls, thread->sums.values[METRIC_CALLS]);
    uint64_t samples = run->sampling.samples + run->sampling.outside_samples + run->sampling.profiler_samples;
    reading->progress = (int64_t)least_number(calls ? calls : samples, INT64_MAX);

    uint64_t end = saturating_add(run->start_unix_ns, run->duration_ns);
    reading->time = (int64_t)end;
    return (fits && end < LATEST_MOMENT) ||
           fail(error, "The trace is probably damaged. Copy it again, or run the program again.",
                "%s: a number in it is too large for InfluxDB's signed 64 bits", run->input);
}

static int64_t digest_of(const struct reading *reading)
{
    const struct totals *totals = &reading->totals;
    uint64_t digest = hash_bytes(totals->run_values, sizeof(totals->run_values), 0);
    for (uint32_t i = 0; i < totals->count; i++) {
        const struct path_total *total = &totals->items[i];
        uint64_t hash = hash_bytes(total, sizeof(*total), 0);
        if (total->path != ROOT_PATH) {
            const struct frame *frame =
                &reading->frames->items[map_find(&reading->frames->by_id, total->frame)];
            hash = hash_if_known(frame->full_name, hash_if_known(frame->file, hash));
        }
        digest += hash;
    }
    return positive(digest);
}

/* Growth can be told only for what is one whole process. */
static const char *obstacle_of(const struct run *run)
{
    if (run->is_imported)
        return "another tool recorded it";
    if (!run->start_unix_ns || !run->pid || run->saved.merged_runs > 1)
        return "it is not the trace of one process";
    if (run->since || run->saved.selection || run->saved.raw_times)
        return "it was saved with options that change its numbers";
    return NULL;
}

bool reading_init(struct reading *reading, struct profile *profile, struct run *run,
                  const struct label_set *tags, struct error *error)
{
    *reading = (struct reading){.run = run, .frames = &profile->frames};
    const char *obstacle = obstacle_of(run);
    if (obstacle)
        return fail(error, "Push the traces that the programs themselves wrote.",
                    "%s: this cannot be pushed, since %s", run->input, obstacle);
    if (!identify(reading, tags, error) || !add_up(reading, profile, run, error))
        return false;
    reading->digest = digest_of(reading);
    return true;
}

void reading_deinit(struct reading *reading)
{
    totals_deinit(&reading->totals);
    arena_deinit(&reading->arena);
}

bool reading_is_interim(const struct reading *reading)
{
    return reading->run->ending == RUN_STILL_RUNNING || reading->run->ending == RUN_SNAPSHOT;
}
