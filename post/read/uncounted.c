#include "post/read/uncounted.h"

#include "post/model/names.h"
#include "post/read/module_cache.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "post/view/modules.h"
#include "post/view/subject.h"
#include "symbolizer/names/demangle.h"
#include "symbolizer/names/name_key.h"

#include <stdlib.h>

enum { NAME_WIDTH = 40 };

/* What is known of the function. */
struct facts {
    const char *name;
    const char *module, *file; /* each may be NULL */
    bool module_is_counted;
    bool did_run;
    bool searched_any;   /* of the modules */
    bool is_left_out;    /* the pass has noted that it left it out, by an exclusion or as a system header's */
    bool lacks_counters; /* it has code of its own, with none of the pass's instructions */
    bool is_only_inlined;
    const char *unread_module; /* a counted one that could not be searched, or NULL */
};

/* The form in which exclusions compare names. */
static const char *key_of(struct arena *arena, const char *name)
{
    char *key = arena_allocate(arena, strlen(name) + 1, 1);
    name_key_write(key, name);
    return key;
}

/* The exclusion of a build that selects this name or this file, as a clause; or NULL. */
static const char *find_exclusion(struct arena *arena, const struct run *runs, const char *name,
                                  const char *file)
{
    const char *key = key_of(arena, name);
    for (const struct run *run = runs; run; run = run->next) {
        for (size_t i = 0; i < run->build_note_count; i++) {
            const char *excluded = after_prefix(run->build_notes[i], "exclude=");
            const char *text = after_prefix(run->build_notes[i], "exclude-file=");
            if ((excluded && strcmp(key_of(arena, excluded), key) == 0) ||
                (text && file && strstr(file, text + strspn(text, "."))))
                return arena_print(arena, "it was built with --iflame-%s", run->build_notes[i]);
        }
    }
    return NULL;
}

struct wanted {
    const char *key;
    bool may_lack_scopes; /* as "sort" for "std::sort" */
};

static bool is_wanted(const struct symbol *function, const void *context)
{
    const struct wanted *wanted = context;
    SCOPED(arena_deinit) struct arena arena = {0};
    SCOPED_FREE char *name = demangle_name(function->linkage_name);
    const char *key = key_of(&arena, or_empty(name));
    return wanted->may_lack_scopes ? is_short_for(wanted->key, key) : strcmp(wanted->key, key) == 0;
}

static struct symbolizer *open_module(struct module_cache *cache, struct arena *arena, const struct run *run,
                                      const struct run_module *module)
{
    size_t size = strlen(or_empty(module->build_id)) / 2;
    uint8_t *build_id = arena_allocate(arena, size + 1, 1);
    for (size_t i = 0; i < size; i++)
        build_id[i] = (uint8_t)strtoul(arena_print(arena, "%.2s", module->build_id + 2 * i), NULL, 16);
    const struct module_identity identity = {module->path, build_id, .build_id_size = size};
    enum module_status status;
    return size ? module_cache_open(cache, &identity, run->input, &status) : NULL;
}

static bool has_counts(const struct modules *modules, const char *name)
{
    for (size_t i = 0; i < modules->count; i++)
        if (strcmp(modules->items[i].name, name) == 0)
            return modules->items[i].function_count;
    return false;
}

static bool search_module(struct facts *facts, struct arena *arena, struct symbolizer *symbolizer,
                          const struct wanted *wanted, bool has_counts)
{
    const char *key = wanted->key;
    /* A linkage name holds the name's last word, without the tilde of a destructor. */
    const char *word = strrchr(key, ':') ? strrchr(key, ':') + 1 : key;
    word += *word == '~';
    bool has_pass = symbolizer_lists_counting_code(symbolizer);
    struct symbol symbol;
    if (!symbolizer_search(symbolizer, word, has_pass || has_counts, is_wanted, wanted, &symbol))
        return false;
    SCOPED_FREE char *name = demangle_name(symbol.linkage_name);
    if (name && wanted->may_lack_scopes && is_wanted(&symbol, wanted))
        facts->name = arena_copy(arena, name);
    facts->module_is_counted = has_pass || has_counts;
    facts->file = facts->file ? facts->file : arena_copy(arena, symbol.file);
    facts->is_left_out = symbol.file && symbolizer_is_left_out(symbolizer, &symbol);
    facts->lacks_counters = has_pass && symbolizer_has_uncounted_copy(symbolizer, symbol.linkage_name);
    facts->is_only_inlined = !symbol.address;
    return true;
}

/* A profile also has frames that are not in the view: unselected ones, and some that were never called.
 * Returns the one with this name, or else one whose name it is short for, or NULL. */
static const struct frame *find_frame(const struct view *view, const char *name, bool *is_in_view)
{
    const struct frames *frames = &view->profile->frames;
    SCOPED_FREE bool *is_short = allocate(frames->count, sizeof(*is_short));
    const struct frame *found = NULL;
    for (uint32_t i = 1; i < frames->count; i++) {
        const struct frame *frame = &frames->items[i];
        if (strcmp(name, frame->name) == 0 || strcmp(name, frame->full_name) == 0)
            return frame;
        is_short[i] = is_short_for(name, frame->name);
        found = !found && is_short[i] ? frame : found;
    }
    for (uint32_t i = 1; i < view->node_count; i++)
        *is_in_view |= is_short[view->nodes[i].frame];
    return found;
}

static struct facts find_facts(struct arena *arena, const struct view *view, const char *name,
                               const struct frame *frame, bool did_run)
{
    const struct modules modules = list_modules_of_view(arena, view);
    const struct wanted wanted = {key_of(arena, name), !frame};
    struct facts facts = {.name = name};
    if (frame)
        facts = (struct facts){name, frame->module, frame->file,
                               has_counts(&modules, or_empty(frame->module)), .did_run = did_run};
    SCOPED(module_cache_deinit) struct module_cache cache = {0};
    SCOPED(map_deinit) struct map searched = {0};
    for (const struct run *run = view->profile->runs; run; run = run->next) {
        for (size_t i = 0; i < run->module_count; i++) {
            const struct run_module *module = &run->modules[i];
            const char *module_name = base_name(module->path);
            if ((facts.module && strcmp(facts.module, module_name) != 0) ||
                !map_add(&searched, hash_text(or_empty(module->build_id), hash_text(module_name, 0))))
                continue;
            struct symbolizer *symbolizer = open_module(&cache, arena, run, module);
            bool is_counted = has_counts(&modules, module_name);
            facts.searched_any |= symbolizer != NULL;
            if (!symbolizer && is_counted)
                facts.unread_module = module->path;
            if (symbolizer && search_module(&facts, arena, symbolizer, &wanted, is_counted)) {
                facts.module = module_name;
                return facts;
            }
        }
    }
    return facts;
}

/* The reason why a function has no counters, as a clause; or NULL if it may have some. */
static const char *find_cause(struct arena *arena, const struct run *runs, const char *name,
                              const struct facts *facts)
{
    if (!facts->module_is_counted && (facts->module || facts->did_run))
        return arena_print(arena, "%s was not built with iflame-cc",
                           facts->module ? facts->module : "its library");
    if (!facts->did_run && !facts->is_left_out && !facts->lacks_counters)
        return NULL;
    const char *exclusion = find_exclusion(arena, runs, name, facts->file);
    if (exclusion)
        return exclusion;
    const char *file = facts->file ? facts->file : "its source";
    if (facts->is_left_out || starts_with(file, "/usr/include/") || starts_with(file, "/usr/lib/"))
        return arena_print(arena, "%s is a system header (see --iflame-system-headers)", file);
    return arena_print(arena, "%s was not compiled with iflame-cc, or marks it no_instrument_function", file);
}

static const char *explain_absence(struct arena *arena, const struct view *view, const char *name,
                                   const struct facts *facts)
{
    if (facts->module)
        return arena_print(arena,
                           "%s is %sin %s, but was never called %s (or is marked no_instrument_function).",
                           name, facts->is_only_inlined ? "inlined " : "", facts->module,
                           view->settings.selection ? "in this selection" : "while recording was on");
    if (facts->unread_module)
        return arena_print(
            arena, "It may be misspelt, or never have been called. %s could tell, but is gone or rebuilt.",
            facts->unread_module);
    return facts->searched_any
               ? "No symbol has exactly that name: it is misspelt or incomplete, or was removed as unused."
               : NULL;
}

const char *explain_uncounted(struct arena *arena, const struct view *view, const char *name,
                              const struct frame *frame)
{
    const struct run *runs = view->profile->runs;
    bool did_run = frame, is_incomplete = false;
    frame = did_run ? frame : find_frame(view, name, &is_incomplete);
    const char *cause = find_exclusion(arena, runs, name, NULL);
    if (is_incomplete && !cause)
        return "Give its whole name.";
    name = frame && !cause ? frame->name : name;
    const char *brief = trim_name(arena, name, NAME_WIDTH);
    if (frame && !did_run && !cause && view->settings.selection)
        return arena_print(arena, "%s is not in what %s selects.", brief, view->settings.selection);
    if (!runs || view->summary.is_imported || view_is_range(view))
        return NULL;
    if (runs->sampling.without_hooks && !view_knows(view, METRIC_CALLS))
        return "A build with --iflame-no-hooks counts nothing, and shows only the functions that samples "
               "fell in.";
    if (!cause) {
        const struct facts facts = find_facts(arena, view, name, frame, did_run);
        /* A selection can hide all the counts of a module, and then only its file tells that it has some. */
        if (view->settings.selection && !facts.module_is_counted && !facts.searched_any)
            return NULL;
        brief = trim_name(arena, facts.name, NAME_WIDTH);
        cause = find_cause(arena, runs, facts.name, &facts);
        if (!cause)
            return explain_absence(arena, view, brief, &facts);
    }
    return arena_print(arena, "%s is uninstrumented, since %s.%s", brief, cause,
                       did_run ? " Only calls by name from counted code can have a count."
                               : " This report has no call of it, and no sample in it.");
}
