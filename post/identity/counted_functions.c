#include "post/identity/counted_functions.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"

#include <stdlib.h>
#include <string.h>

/* What a key is made of. */
enum {
    ADDRESS = 1 << 0,
    ORIGIN = 1 << 1,
    MODULE = 1 << 2,
    LINKAGE_NAME = 1 << 3,
    SOURCE_NAME = 1 << 4,
    PATH = 1 << 5,
    FILE_NAME = 1 << 6, /* for a build in another checkout */
    ANY_VARIANT =
        1 << 7,          /* of a constructor or destructor: clang has one call the other, or makes them one */
    ANY_COLUMN = 1 << 8, /* for a lambda of which only a line is known */
    UNIT = 1 << 9,
};

/* From the surest to the least sure. */
static const unsigned recipes[] = {
    ADDRESS,
    ORIGIN,
    MODULE | LINKAGE_NAME | PATH,
    MODULE | SOURCE_NAME | PATH,
    MODULE | LINKAGE_NAME | FILE_NAME,
    MODULE | SOURCE_NAME | FILE_NAME,
    MODULE | LINKAGE_NAME | ANY_VARIANT | PATH,
    MODULE | LINKAGE_NAME | ANY_VARIANT | FILE_NAME,
    MODULE | SOURCE_NAME | ANY_COLUMN | PATH,
    MODULE | SOURCE_NAME | ANY_COLUMN | FILE_NAME,
    LINKAGE_NAME | PATH,
    MODULE | LINKAGE_NAME | UNIT, /* gcc does not say where a lambda is defined */
    MODULE | LINKAGE_NAME,
    MODULE | SOURCE_NAME, /* for a member that the compiler wrote, which is declared nowhere */
};

/* Takes "C1" for "C2" and "D1" for "D2" anywhere in the name. The declaration's line makes up for that. */
static uint64_t hash_any_variant(uint64_t seed, const char *linkage_name)
{
    char *name = allocate_text("%.*s", (int)linkage_name_length(linkage_name), linkage_name);
    for (char *at = name; (at = strpbrk(at, "CD")); at++)
        if (at[1] == '1')
            at[1] = '2';
    uint64_t hash = hash_text(name, seed);
    free(name);
    return hash;
}

static bool has_facts(const struct identity_request *function, unsigned recipe)
{
    const struct symbol *symbol = &function->symbol;
    if (recipe == ADDRESS)
        return symbol->address && function->module_build;
    if (recipe & ANY_COLUMN && !is_bare_call_operator(symbol->source_name))
        return false;
    if (!symbol->linkage_name || (recipe == ORIGIN && !symbol->origin) ||
        (recipe & (PATH | FILE_NAME) && !symbol->file) || (recipe & UNIT && !symbol->unit_name))
        return false;
    /* The destructor that `delete` calls is declared where the real one is, which is the one to be inlined.
     */
    return recipe & LINKAGE_NAME || (symbol->source_name && !linkage_name_is_deleting(symbol->linkage_name));
}

static uint64_t key_of(const struct identity_request *function, unsigned recipe)
{
    const struct symbol *symbol = &function->symbol;
    if (recipe == ORIGIN)
        return (uintptr_t)symbol->origin;
    if (recipe == ADDRESS)
        return hash_number(symbol->address, function->module_build);
    bool has_place = recipe & (PATH | FILE_NAME);
    uint32_t numbers[] = {recipe, has_place ? symbol->line : 0,
                          has_place && recipe & SOURCE_NAME && !(recipe & ANY_COLUMN) ? symbol->column : 0};
    uint64_t key = hash_bytes(numbers, sizeof(numbers), 0);
    key = hash_text(recipe & MODULE ? function->module_name : "", key);
    if (recipe & UNIT)
        key = hash_text(symbol->unit_name, key);
    if (has_place)
        key = hash_text(recipe & PATH ? symbol->file : basename(symbol->file), key);
    if (recipe & SOURCE_NAME)
        return hash_text(symbol->source_name, key);
    if (recipe & ANY_VARIANT)
        return hash_any_variant(key, symbol->linkage_name);
    return hash_bytes(symbol->linkage_name, linkage_name_length(symbol->linkage_name), key);
}

/* The names may be the input's. What else a symbol points to lives as long as the reader. */
static void append(struct counted_functions *counted, const struct identity_request *function)
{
    counted->items = grow(counted->items, &counted->capacity, counted->count + 1, sizeof(*counted->items));
    struct identity_request *copy = &counted->items[counted->count++];
    *copy = *function;
    copy->module_name = arena_copy(&counted->texts, function->module_name);
    copy->symbol.linkage_name = arena_copy(&counted->texts, function->symbol.linkage_name);
    copy->symbol.unit_name = NULL;
}

void counted_functions_add(struct counted_functions *counted, const struct identity_request *function)
{
    uint32_t next = (uint32_t)counted->count;
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        if (!has_facts(function, recipes[i]))
            continue;
        uint64_t key = key_of(function, recipes[i]);
        uint32_t index = map_intern(&counted->by_key, key, next);
        if (index == counted->count)
            append(counted, function);
        else if (counted->items[index].id != function->id)
            map_intern(&counted->ambiguous, key, 0);
    }
}

static bool may_be(const struct identity_request *sampled, const struct identity_request *counted,
                   unsigned recipe)
{
    if (recipe == ADDRESS)
        return strcmp(sampled->module_name, counted->module_name) == 0;
    if (recipe == ORIGIN)
        return sampled->symbol.lacks_linkage_name;
    if (recipe & ANY_COLUMN && !sampled->has_inner_line)
        return false;
    if (recipe & SOURCE_NAME && !sampled->symbol.lacks_linkage_name)
        return false;
    if (!(recipe & (PATH | FILE_NAME)))
        return !sampled->symbol.file && counted->symbol.local;
    if (recipe & FILE_NAME)
        return sampled->module_build != counted->module_build;
    return recipe & MODULE || (sampled->is_inlined && !counted->symbol.local);
}

const struct identity_request *counted_functions_find(const struct counted_functions *counted,
                                                      const struct identity_request *sampled)
{
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        if (!has_facts(sampled, recipes[i]))
            continue;
        uint64_t key = key_of(sampled, recipes[i]);
        uint32_t index = map_find(&counted->by_key, key);
        if (index != MAP_ABSENT && map_find(&counted->ambiguous, key) == MAP_ABSENT &&
            may_be(sampled, &counted->items[index], recipes[i]))
            return &counted->items[index];
    }
    return NULL;
}

void counted_functions_add_host(struct counted_functions *counted, const struct identity_request *function,
                                uint64_t host)
{
    const unsigned recipe = MODULE | LINKAGE_NAME | PATH;
    if (!is_bare_call_operator(function->symbol.source_name) || !has_facts(function, recipe))
        return;
    uint32_t item = map_find(&counted->by_key, key_of(function, recipe));
    uint32_t index = (uint32_t)counted->lambda_count;
    if (item == MAP_ABSENT || map_intern(&counted->hostings, hash_number(item, host), index) != index)
        return;
    counted->lambdas =
        grow(counted->lambdas, &counted->lambda_capacity, ++counted->lambda_count, sizeof(*counted->lambdas));
    counted->lambdas[index] = (struct hosted_lambda){item, MAP_ABSENT};
    uint32_t first = map_intern(&counted->by_host, host, index);
    if (first != index) {
        counted->lambdas[index].next = counted->lambdas[first].next;
        counted->lambdas[first].next = index;
    }
}

const struct identity_request *counted_functions_find_lambda(const struct counted_functions *counted,
                                                             const struct identity_request *sampled,
                                                             uint64_t host)
{
    const struct identity_request *best = NULL;
    bool is_tied = false;
    for (uint32_t i = map_find(&counted->by_host, host); i != MAP_ABSENT; i = counted->lambdas[i].next) {
        const struct identity_request *lambda = &counted->items[counted->lambdas[i].item];
        uint32_t line = lambda->symbol.line;
        if (line > sampled->symbol.line || (best && line < best->symbol.line) ||
            strcmp(lambda->module_name, sampled->module_name) != 0 ||
            strcmp(basename(lambda->symbol.file), basename(sampled->symbol.file)) != 0)
            continue;
        is_tied = best && line == best->symbol.line && (is_tied || lambda->id != best->id);
        best = lambda;
    }
    return is_tied ? NULL : best;
}

void counted_functions_deinit(struct counted_functions *counted)
{
    free(counted->lambdas);
    map_deinit(&counted->by_host);
    map_deinit(&counted->hostings);
    free(counted->items);
    map_deinit(&counted->by_key);
    map_deinit(&counted->ambiguous);
    arena_deinit(&counted->texts);
}
