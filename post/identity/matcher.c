#include "post/identity/matcher.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"

#include <stdlib.h>

/* In place of the hash of a clue or a key that a function does not have. */
enum { UNKNOWN = 0 };

struct matcher_entry {
    const struct function_description *function;
    uint32_t next; /* with the same key, or MAP_ABSENT */
};

static uint64_t text_clue(const char *text)
{
    return text ? hash_text(text, 0) : UNKNOWN;
}

/* Takes "C1" for "C2" and "D1" for "D2" anywhere in the name. The declaration's line makes up for that. */
static uint64_t hash_any_variant(const char *linkage_name)
{
    SCOPED_FREE char *name = allocate_text("%.*s", (int)linkage_name_length(linkage_name), linkage_name);
    for (char *at = name; (at = strpbrk(at, "CD")); at++)
        if (at[1] == '1')
            at[1] = '2';
    return hash_text(name, 0);
}

/* The destructor that `delete` calls is declared where the real one is, which is the one to be inlined. */
static const char *source_name_of(const struct symbol *symbol)
{
    return symbol->linkage_name && !linkage_name_is_deleting(symbol->linkage_name) ? symbol->source_name
                                                                                   : NULL;
}

static uint64_t hash_clue(const struct function_description *function, enum clue clue)
{
    const struct symbol *symbol = &function->symbol;
    const char *module = function->module_name, *linkage_name = symbol->linkage_name;
    switch (clue) {
    case CLUE_ID:
        return hash_number(function->id, 0);
    case CLUE_ADDRESS:
        return symbol->address && function->module_build
                   ? hash_number(symbol->address, function->module_build)
                   : UNKNOWN;
    case CLUE_ORIGIN:
        return source_name_of(symbol) ? (uintptr_t)symbol->origin : UNKNOWN;
    case CLUE_MODULE:
    case CLUE_ANY_VERSION:
        if (!module || function->is_in_executable)
            return hash_number(function->is_in_executable, 0);
        return hash_bytes(module, clue == CLUE_MODULE ? strlen(module) : unversioned_length(module), 0);
    case CLUE_LINKAGE_NAME:
        return linkage_name ? hash_bytes(linkage_name, linkage_name_length(linkage_name), 0) : UNKNOWN;
    case CLUE_ANY_VARIANT:
        return linkage_name ? hash_any_variant(linkage_name) : UNKNOWN;
    case CLUE_SOURCE_NAME:
        return text_clue(source_name_of(symbol));
    case CLUE_LAMBDA_NAME:
        return is_bare_call_operator(symbol->source_name) ? text_clue(source_name_of(symbol)) : UNKNOWN;
    case CLUE_FULL_NAME:
        return text_clue(function->full_name);
    case CLUE_NAME:
        return text_clue(function->name);
    case CLUE_LOOSE_NAME:
        return function->name ? hash_loose_name(function->name) : UNKNOWN;
    case CLUE_PATH:
        return text_clue(symbol->file);
    case CLUE_FILE_NAME:
        return symbol->file ? hash_text(base_name(symbol->file), 0) : UNKNOWN;
    case CLUE_LINE:
        return hash_number(symbol->line, 0);
    case CLUE_COLUMN:
        return hash_number(symbol->column, 0);
    case CLUE_UNIT:
        return text_clue(symbol->unit_name);
    case CLUE_CALLERS:
        return hash_number(function->callers, 0);
    case CLUE_HOST:
        return hash_number(function->host_id, 0);
    case CLUE_ORDER:
        return function->region_count ? hash_pair(function->regions_above, function->region_count) : UNKNOWN;
    }
    return UNKNOWN;
}

/* The kind is part of every key, so that a zone is never taken for a function. */
static uint64_t key_of(const struct function_description *function, unsigned clues)
{
    uint64_t key = pair_key(clues, function->kind);
    for (unsigned clue = 1; clue <= clues; clue <<= 1) {
        if (!(clues & clue))
            continue;
        uint64_t hash = hash_clue(function, clue);
        if (hash == UNKNOWN)
            return UNKNOWN;
        key = hash_number(hash, key);
    }
    return key;
}

static bool modules_agree(const struct function_description *a, const struct function_description *b)
{
    return !a->module_name || !b->module_name || strcmp(a->module_name, b->module_name) == 0 ||
           (a->is_in_executable && b->is_in_executable);
}

static bool have_same_line(const struct symbol *a, const struct symbol *b)
{
    return a->file && b->file && a->line && a->line == b->line;
}

static bool has_parameters(const struct function_description *function)
{
    return strcmp(function->full_name, function->name) != 0;
}

static bool meets(enum condition condition, const struct function_description *wanted,
                  const struct function_description *known)
{
    const char *file = wanted->symbol.file, *known_file = known->symbol.file;
    switch (condition) {
    case IF_OTHER_BUILD:
        return wanted->module_build != known->module_build;
    case IF_MODULES_AGREE:
        return modules_agree(wanted, known);
    case IF_MODULES_AGREE_OR_SAME_LINE:
        return modules_agree(wanted, known) || have_same_line(&wanted->symbol, &known->symbol);
    case IF_FILE_NAMES_AGREE:
        return !file || !known_file || strcmp(base_name(file), base_name(known_file)) == 0;
    case IF_PARAMETERS_AGREE:
        return !has_parameters(wanted) || !has_parameters(known) ||
               strcmp(wanted->full_name, known->full_name) == 0;
    case IF_FILE_UNKNOWN:
        return !file || !known_file;
    case IF_NO_LINKAGE_NAME:
        return wanted->symbol.lacks_linkage_name;
    case IF_INNER_LINE:
        return wanted->has_inner_line;
    case IF_FIRST_LINE:
        return wanted->symbol.line && !is_bare_call_operator(wanted->name);
    case IF_INLINED_EXTERNAL:
        return wanted->is_inlined && !known->symbol.local;
    case IF_UNPLACED_LOCAL:
        return !file && known->symbol.local;
    default:
        return true;
    }
}

/* Returns 0 if the rule's conditions set the two apart, and otherwise more the closer they are. */
static uint64_t closeness(const struct rule *rule, const struct function_description *wanted,
                          const struct function_description *known)
{
    for (unsigned condition = 1; condition <= rule->conditions; condition <<= 1)
        if (rule->conditions & condition && !meets(condition, wanted, known))
            return 0;
    const struct symbol *a = &wanted->symbol, *b = &known->symbol;
    if (rule->conditions & TAKE_CLOSEST_LINE_ABOVE)
        return b->line <= a->line ? (uint64_t)b->line + 1 : 0;
    if (!(rule->conditions & TAKE_CLOSEST_PATH))
        return 1;
    /* The path counts first, then the line, and then the module. */
    uint64_t shared = a->file && b->file ? common_suffix_length(a->file, b->file) : 0;
    return 4 * shared + (have_same_line(a, b) ? 2 : 0) + (modules_agree(wanted, known) ? 2 : 1);
}

static bool are_one(const struct function_description *a, const struct function_description *b)
{
    return a->id == b->id && a->frame == b->frame;
}

bool function_matcher_add(struct function_matcher *matcher, const struct rule *rules,
                          const struct function_description *function)
{
    size_t old_count = matcher->count;
    for (const struct rule *rule = rules; rule->clues; rule++) {
        uint64_t key = key_of(function, rule->clues);
        if (key == UNKNOWN)
            continue;
        uint32_t own = (uint32_t)matcher->count;
        matcher->entries = grow(matcher->entries, &matcher->capacity, own + 1, sizeof(*matcher->entries));
        matcher->entries[own] = (struct matcher_entry){function, MAP_ABSENT};
        struct matcher_entry *first = &matcher->entries[map_intern(&matcher->by_key, key, own)];
        if (first != &matcher->entries[own]) {
            /* Where there is no choosing, two functions are enough to show that the key is ambiguous. */
            if (!(rule->conditions & TAKE_CLOSEST) &&
                (first->next != MAP_ABSENT || are_one(first->function, function)))
                continue;
            matcher->entries[own].next = first->next;
            first->next = own;
        }
        matcher->count++;
    }
    return matcher->count > old_count;
}

static const struct function_description *find_by_rule(const struct function_matcher *matcher,
                                                       const struct rule *rule,
                                                       const struct function_description *wanted)
{
    const struct function_description *best = NULL;
    uint64_t most = 0;
    bool is_tied = false;
    uint32_t at = map_find(&matcher->by_key, key_of(wanted, rule->clues));
    for (; at != MAP_ABSENT; at = matcher->entries[at].next) {
        if (!(rule->conditions & TAKE_CLOSEST) && matcher->entries[at].next != MAP_ABSENT)
            return NULL;
        const struct function_description *known = matcher->entries[at].function;
        uint64_t score = closeness(rule, wanted, known);
        if (score && score >= most) {
            is_tied = score == most && (is_tied || !are_one(known, best));
            best = known;
            most = score;
        }
    }
    return is_tied ? NULL : best;
}

const struct function_description *function_matcher_find(const struct function_matcher *matcher,
                                                         const struct rule *rules,
                                                         const struct function_description *wanted)
{
    const struct function_description *found = NULL;
    for (const struct rule *rule = rules; rule->clues && !found; rule++)
        found = find_by_rule(matcher, rule, wanted);
    return found;
}

const struct function_description *function_matcher_first(const struct function_matcher *matcher,
                                                          unsigned clues,
                                                          const struct function_description *wanted,
                                                          bool *is_ambiguous)
{
    uint32_t at = map_find(&matcher->by_key, key_of(wanted, clues));
    if (is_ambiguous)
        *is_ambiguous = at != MAP_ABSENT && matcher->entries[at].next != MAP_ABSENT;
    return at == MAP_ABSENT ? NULL : matcher->entries[at].function;
}

void function_matcher_deinit(struct function_matcher *matcher)
{
    map_deinit(&matcher->by_key);
    free(matcher->entries);
}
