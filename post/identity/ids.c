#include "post/identity/ids.h"

#include "post/support/hash.h"
#include "post/support/memory.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"

#include <stdlib.h>
#include <string.h>

/* Users keep ids. Raise this with any change to what goes into one. */
enum { IDENTITY_VERSION = 1 };

struct entry {
    struct function_description *function;
    uint64_t name_hash; /* of the module's name and the linkage name */
    const char *path;   /* "" unless the function is local */
    size_t path_length;
    uint64_t place; /* tells apart the namesakes of one path */
};

static struct entry entry_for(struct function_description *function)
{
    const struct symbol *symbol = &function->symbol;
    const char *module = function->module_name;
    uint64_t hash = hash_bytes(module, unversioned_length(module), IDENTITY_VERSION);
    struct entry entry = {.function = function, .path = ""};
    if (function->label) {
        entry.name_hash = hash_text(function->label, ~hash);
        return entry;
    }
    if (!symbol->linkage_name) {
        entry.name_hash = hash_number(symbol->address, hash_number(function->module_build, hash));
        return entry;
    }
    entry.name_hash = hash_bytes(symbol->linkage_name, linkage_name_length(symbol->linkage_name), hash);
    /* One file has many an "operator()", and a rank would depend on which of them were sampled. */
    if (symbol->lacks_linkage_name)
        entry.name_hash = hash_number(symbol->column, hash_number(symbol->line, entry.name_hash));
    if (symbol->local) {
        entry.path = symbol->file ? symbol->file : or_empty(symbol->unit_name);
        entry.path_length = strlen(entry.path);
        /* The copies of a header's function share a line, and so are one function. */
        entry.place = symbol->file && symbol->line ? symbol->line : symbol->address;
    }
    return entry;
}

/* A group is the namesakes whose files have the same name. */
static int compare_groups(const struct entry *a, const struct entry *b)
{
    int order = compare_numbers(a->name_hash, b->name_hash);
    return order ? order : strcmp(basename(a->path), basename(b->path));
}

/* Paths are compared from their ends, which puts next to each the one that is hardest to tell from it. */
static int compare_entries(const void *a_pointer, const void *b_pointer)
{
    const struct entry *a = a_pointer;
    const struct entry *b = b_pointer;
    int order = compare_groups(a, b);
    if (order)
        return order;
    size_t shared = common_suffix_length(a->path, b->path);
    if (shared < a->path_length && shared < b->path_length)
        return (unsigned char)a->path[a->path_length - 1 - shared] -
               (unsigned char)b->path[b->path_length - 1 - shared];
    order = compare_numbers(a->path_length, b->path_length);
    return order ? order : compare_numbers(a->place, b->place);
}

static const char *start_of_component(const char *path, size_t at)
{
    while (at > 0 && path[at - 1] != '/')
        at--;
    return path + at;
}

/* The folder that all paths start with is the checkout or lies in it, and is never part of a tail. */
static size_t common_folder_length(const struct entry *group, size_t count)
{
    size_t length = group->path_length;
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < length && group[i].path[same] == group->path[same])
            same++;
        length = same;
    }
    return (size_t)(start_of_component(group->path, length) - group->path);
}

static uint32_t ordinal_of(struct identities *identities, uint64_t family, uint64_t place)
{
    uint32_t next = (uint32_t)identities->families.count;
    uint32_t index = map_intern(&identities->families, family, next);
    if (index == next)
        APPEND_TO(identities->family_sizes, next, identities->capacity, 0);
    uint32_t *size = &identities->family_sizes[index];
    uint32_t ordinal = map_intern(&identities->ordinals, hash_number(place, family), *size);
    *size += ordinal == *size;
    return ordinal;
}

static void assign_group(struct identities *identities, const struct entry *group, size_t count)
{
    size_t folder_length = common_folder_length(group, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct entry *entry = &group[first];
        while (end < count && strcmp(group[end].path, entry->path) == 0)
            end++;
        size_t before = first > 0 ? common_suffix_length(entry->path, entry[-1].path) : 0;
        size_t after = end < count ? common_suffix_length(entry->path, group[end].path) : 0;
        size_t start = entry->path_length - (before > after ? before : after);
        const char *tail = start_of_component(entry->path, start > folder_length ? start : folder_length);

        uint64_t hash = hash_text(tail, entry->name_hash);
        for (; entry < group + end; entry++) {
            uint64_t family = hash_number(entry->function->module_build, hash);
            entry->function->id = hash_number(ordinal_of(identities, family, entry->place), hash);
        }
    }
}

void identities_assign(struct identities *identities, struct function_description *functions, size_t count)
{
    SCOPED_FREE struct entry *entries = allocate(count, sizeof(*entries));
    for (size_t i = 0; i < count; i++)
        entries[i] = entry_for(&functions[i]);
    qsort(entries, count, sizeof(*entries), compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_groups(&entries[first], &entries[end]) == 0)
            end++;
        assign_group(identities, &entries[first], end - first);
    }
}

void identities_deinit(struct identities *identities)
{
    map_deinit(&identities->ordinals);
    map_deinit(&identities->families);
    free(identities->family_sizes);
}
