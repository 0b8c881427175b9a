/* The properties that tell whether two runs can be compared. */
#include "post/read/recorded/trace.h"

#include <math.h>
#include <stdlib.h>

/* The runtime stores less; this bounds the sorting below. */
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
    run->tag_count = 0;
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

static void import_load(struct run *run, const char *text)
{
    char *end;
    double load = strtod(text, &end);
    run->knows_load = end > text && isfinite(load) && load >= 0;
    run->load = run->knows_load ? load : 0;
}

void import_facts(const struct trace_import *import)
{
    struct arena *arena = &import->profile->arena;
    struct run *run = import->run;
    const char *compilers[COMPILERS_MAX];
    size_t compiler_count = 0;
    for (const struct property_entry *property = import->trace.properties.first; property;
         property = property->entry.next) {
        if (strcmp(property->key, "cpu") == 0)
            run->cpu = arena_copy(arena, property->value);
        else if (strcmp(property->key, "cpu-count") == 0)
            run->cpu_count = (uint32_t)strtoul(property->value, NULL, 10);
        else if (strcmp(property->key, "load") == 0)
            import_load(run, property->value);
        else if (strcmp(property->key, "tags") == 0)
            import_tags(run, arena, property->value);
        else if (strcmp(property->key, "compiler") == 0 && compiler_count < COMPILERS_MAX)
            compilers[compiler_count++] = property->value;
    }
    run->compiler = join_compilers(arena, compilers, compiler_count);
}
