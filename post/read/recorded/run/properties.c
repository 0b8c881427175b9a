/* The facts about a run that its trace holds as texts: properties, which are pairs of a key and a value, and
 * the labels that the program set. */
#include "post/read/recorded/run/run.h"
#include "post/support/hash.h"
#include "post/support/text.h"

#include <math.h>
#include <stdlib.h>

/* The runtime stores fewer of each. These bound the time that sorting takes on a damaged trace. */
enum { TAGS_MAX = 1024, COMPILERS_MAX = 64 };

static const char *trimmed(struct arena *arena, const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return arena_print(arena, "%.*s", (int)(end - start), start);
}

static void import_tags(struct run *run, struct arena *arena, const char *list)
{
    size_t room = 1;
    for (const char *at = list; *at && room < TAGS_MAX; at++)
        room += *at == ',';
    struct label *tags = arena_allocate(arena, room, sizeof(*tags));
    run->tags = tags;
    for (const char *end; *list && run->tag_count < room; list = end + (*end == ',')) {
        end = strchrnul(list, ',');
        const char *equals = memchr(list, '=', (size_t)(end - list));
        if (equals)
            labels_put(tags, &run->tag_count,
                       (struct label){trimmed(arena, list, equals), trimmed(arena, equals + 1, end)});
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, since the linker's order follows that of the objects. */
static const char *join_compilers(struct arena *arena, const char **names, size_t count)
{
    qsort(names, count, sizeof(*names), compare_texts);
    const char *list = NULL;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(names[i], names[i - 1]) != 0)
            list = arena_join(arena, list, "; ", arena_copy(arena, names[i]));
    return list;
}

/* The notes that the wrapper left, each once, and the compilers. */
static void import_build(struct run *run, struct arena *arena, const struct trace_file *trace)
{
    const char *compilers[COMPILERS_MAX];
    size_t compiler_count = 0;
    SCOPED(map_deinit) struct map notes = {0};
    run->build_notes = arena_allocate(arena, trace->properties.count, sizeof(*run->build_notes));
    FOR_EACH_ENTRY (property_entry, at, trace->properties) {
        if (strcmp(at->key, "build") == 0 && map_add(&notes, hash_text(at->value, 0)))
            run->build_notes[run->build_note_count++] = arena_copy(arena, at->value);
        else if (strcmp(at->key, "compiler") == 0 && compiler_count < COMPILERS_MAX)
            compilers[compiler_count++] = at->value;
    }
    run->compiler = join_compilers(arena, compilers, compiler_count);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

static struct label_set *import_label_sets(struct arena *arena, const struct trace_file *trace)
{
    struct label_set *sets = arena_allocate(arena, trace->label_sets.count, sizeof(*sets));
    FOR_EACH_ENTRY (labels_entry, at, trace->label_sets) {
        struct label *items = arena_allocate(arena, at->count, sizeof(*items));
        for (uint32_t i = 0; i < at->count; i++)
            items[i] = (struct label){arena_copy(arena, at->keys[i]), arena_copy(arena, at->values[i])};
        qsort(items, at->count, sizeof(*items), compare_keys);
        sets[at->entry.index] = (struct label_set){items, at->count};
    }
    return sets;
}

static const char *value_or_empty(const struct trace_file *trace, const char *key)
{
    return or_empty(trace_file_property(trace, key));
}

static bool read_count(const char *text, uint32_t *count)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    bool valid = end != text && !*end && number < UINT32_MAX;
    *count = valid ? (uint32_t)number : 0;
    return valid;
}

static bool read_load(const char *text, double *load)
{
    char *end;
    double number = strtod(text, &end);
    bool valid = end != text && isfinite(number) && number >= 0;
    *load = valid ? number : 0;
    return valid;
}

void import_properties(struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    struct arena *arena = &import->profile->arena;
    struct run *run = import->run;
    run->host = arena_copy(arena, trace_file_property(trace, "host"));
    run->job = arena_copy(arena, trace_file_property(trace, "job"));
    run->has_rank = read_count(value_or_empty(trace, "rank"), &run->rank);
    read_count(value_or_empty(trace, "ranks"), &run->rank_count);
    run->cpu = arena_copy(arena, trace_file_property(trace, "cpu"));
    run->cpu_count = (uint32_t)strtoul(value_or_empty(trace, "cpu-count"), NULL, 10);
    run->knows_load = read_load(value_or_empty(trace, "load"), &run->load);
    import_tags(run, arena, value_or_empty(trace, "tags"));
    import_build(run, arena, trace);
    import->label_sets = import_label_sets(arena, trace);
}

void import_command(const struct trace_import *import)
{
    struct arena *arena = &import->profile->arena;
    const char *name = NULL;
    struct text_buffer arguments;
    text_buffer_open(&arguments);
    FOR_EACH_ENTRY (property_entry, property, import->trace.properties) {
        if (strcmp(property->key, "argument") != 0)
            continue;
        if (name)
            fprintf(arguments.stream, " %s", property->value);
        else
            name = arena_copy(arena, property->value);
    }
    SCOPED_FREE char *joined = text_buffer_close(&arguments);
    if (name)
        run_set_command(arena, import->run, name, arena_copy(arena, joined));
}
