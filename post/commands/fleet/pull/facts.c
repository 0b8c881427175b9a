#include "post/commands/fleet/pull/facts.h"

#include "post/commands/fleet/database/schema.h"
#include "post/commands/fleet/influx/syntax.h"
#include "post/support/numbers.h"
#include "post/support/pointer_map.h"

#include <stdlib.h>
#include <string.h>

static bool take_pushes(void *context, const struct row *row)
{
    struct pushes *pushes = context;
    *pushes = (struct pushes){
        .count = row_integer(row, "count"),
        .open_count = row_integer(row, "open"),
        .sampling.hz = (uint32_t)row_integer(row, "hz"),
        .sampling.perf_threads = (uint32_t)row_integer(row, "perf"),
        .sampling.timer_threads = (uint32_t)row_integer(row, "timer"),
        .sampling.wait_precision_ns = (uint64_t)row_integer(row, "waits"),
        .has_partial_heap = row_integer(row, "heap"),
        .sample_ns = json_number_value(row_cell(row, "mean")),
    };
    return true;
}

bool query_pushes(const struct pull *pull, struct pushes *pushes)
{
    *pushes = (struct pushes){0};
    return influx_query(pull->influx, take_pushes, pushes, pull->error,
                        "SELECT count(process_key), sum(push_open) AS \"open\", max(push_sample_hz) AS hz, "
                        "max(push_perf_threads) AS perf, max(push_timer_threads) AS timer, "
                        "max(push_wait_precision_ns) AS waits, "
                        "max(push_partial_heap) AS heap, mean(push_sample_ns) FROM " LEDGER_MEASUREMENT
                        " WHERE %s",
                        pull->condition);
}

struct survey {
    struct run *run;
    json_t *shared_tags; /* NULL before the first row */
    json_t *programs;    /* to the build ID, which is "" if there are several */
    struct arena arena;
    struct pointer_map processes; /* for each, the most threads that it has had */
};

static void keep_shared_tags(struct survey *survey, const struct row *row)
{
    if (!survey->shared_tags)
        survey->shared_tags = json_deep_copy(row->tags);
    const char *key;
    json_t *value;
    void *spare;
    json_object_foreach_safe(survey->shared_tags, spare, key, value)
    {
        if (!json_string_length(value) || !json_equal(value, json_object_get(row->tags, key)))
            json_object_del(survey->shared_tags, key);
    }
}

/* A row is the earliest push with one set of tags. */
static bool take_tagset(void *context, const struct row *row)
{
    struct survey *survey = context;
    keep_shared_tags(survey, row);
    const char *program = row_tag(row, "program"), *build = row_tag(row, "build_id");
    const char *other = json_string_value(json_object_get(survey->programs, program));
    if (*program)
        json_object_set_new(survey->programs, program,
                            json_string(!other || !strcmp(other, build) ? build : ""));
    int64_t start = row_integer(row, "time") - row_integer(row, "duration_ns");
    if (start > 0 && (!survey->run->start_unix_ns || (uint64_t)start < survey->run->start_unix_ns))
        survey->run->start_unix_ns = (uint64_t)start;
    return row_integer(row, "time") >= 0;
}

/* A row is a process, and a number of threads that it has had. */
static bool take_threads(void *context, const struct row *row)
{
    struct survey *survey = context;
    const char *pair = row_text(row, "distinct");
    if (!pair)
        return false;
    char *end;
    void **slot = pointer_map_slot(&survey->processes, strtoull(pair, &end, 10));
    uint64_t *threads = *slot ? *slot : (*slot = arena_allocate(&survey->arena, 1, sizeof(*threads)));
    *threads = greatest_number(*threads, strtoull(end, NULL, 10));
    return true;
}

static void give_counts(struct run *run, const struct survey *survey)
{
    uint64_t threads = 0;
    for (size_t i = 0; i < survey->processes.count; i++)
        saturating_add_to(&threads, *(uint64_t *)survey->processes.items[i]);
    run->threads->thread_count = threads ? (uint32_t)least_number(threads, UINT32_MAX) : 1;
    run->saved.merged_runs = survey->processes.count > 1 ? survey->processes.count : 0;
}

static void give_programs(struct arena *arena, struct run *run, json_t *programs)
{
    run->modules = arena_allocate(arena, json_object_size(programs), sizeof(*run->modules));
    const char *stored;
    json_t *build;
    json_object_foreach(programs, stored, build)
    {
        const char *program = influx_decode(arena, stored);
        run->command = arena_join(arena, run->command, ", ", program);
        run->modules[run->module_count++] = (struct run_module){
            .path = program,
            .build_id = json_string_length(build) ? influx_decode(arena, json_string_value(build)) : NULL,
            .is_main = json_object_size(programs) == 1,
        };
    }
}

static void give_tags(struct arena *arena, struct run *run, json_t *shared)
{
    struct label *tags = arena_allocate(arena, json_object_size(shared), sizeof(*tags));
    const char *stored;
    json_t *value;
    json_object_foreach(shared, stored, value)
    {
        struct label tag = {shown_tag_key(arena, stored), influx_decode(arena, json_string_value(value))};
        if (!tag.key || strcmp(stored_tag_key(arena, tag.key), stored) != 0)
            continue;
        if (strcmp(tag.key, "host") == 0)
            run->host = tag.value;
        else if (strcmp(tag.key, "program") != 0 && strcmp(tag.key, "build_id") != 0)
            labels_put(tags, &run->tag_count, tag);
    }
    run->tags = tags;
}

bool query_processes(const struct pull *pull, struct run *run)
{
    struct survey survey = {.run = run, .programs = json_object()};
    bool loaded =
        influx_query(pull->influx, take_tagset, &survey, pull->error,
                     "SELECT first(process_key), duration_ns FROM " LEDGER_MEASUREMENT " WHERE %s GROUP BY *",
                     pull->condition) &&
        influx_query(pull->influx, take_threads, &survey, pull->error,
                     "SELECT distinct(push_threads) FROM " LEDGER_MEASUREMENT " WHERE %s", pull->condition);
    give_programs(&pull->profile->arena, run, survey.programs);
    give_tags(&pull->profile->arena, run, survey.shared_tags);
    give_counts(run, &survey);
    pointer_map_deinit(&survey.processes);
    arena_deinit(&survey.arena);
    json_decref(survey.programs);
    json_decref(survey.shared_tags);
    return loaded;
}
