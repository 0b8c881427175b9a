/* Finds the functions that the pass counted, but that the program also has in a form that does not count. */
#include "post/read/recorded/naming/naming.h"
#include "post/support/hash.h"
#include "post/support/text.h"

static bool is_left_out_somewhere(const struct naming *naming, const struct function_entry *function)
{
    const struct symbol symbol = {
        .linkage_name = function->stored_name, .file = function->file, .line = function->definition.line};
    for (size_t i = 0; symbol.file && i < naming->import->trace.modules.count; i++)
        if (naming->modules[i].has_frames && is_usable(&naming->modules[i]) &&
            symbolizer_is_left_out(naming->modules[i].symbolizer, &symbol))
            return true;
    return false;
}

/* A function that was only there to be inlined has more calls, unless its definition is counted too. A C
 * inline function need have none. */
static bool lacks_counted_definition(const struct function_entry *function, const struct module_state *home)
{
    const char *name = function->stored_name;
    struct symbol symbol;
    if (is_usable(home) && symbolizer_function_named(home->symbolizer, name, &symbol))
        return symbolizer_has_uncounted_copy(home->symbolizer, name);
    return function->definition.flags & TRACE_DEFINITION_SYSTEM || after_prefix(name, "_Z");
}

/* The linker keeps one copy of a C++ inline function, which may be from an object that was built plainly. */
static bool has_lost_to_plain_copy(const struct function_entry *function, const struct module_state *home)
{
    return !function->stored_as_local && after_prefix(function->stored_name, "_Z") && is_usable(home) &&
           symbolizer_lists_counting_code(home->symbolizer) &&
           symbolizer_has_uncounted_copy(home->symbolizer, function->stored_name);
}

void find_partial_counts(const struct naming *naming)
{
    /* The names of the definitions that are seen to count: all of them, and those with called hooks. */
    SCOPED(map_deinit) struct map counted = {0}, hooked = {0};
    const struct function_entry *first = naming->import->trace.functions.first;
    for (const struct function_entry *function = first; function; function = function->entry.next) {
        const char *name = function->has_definition
                               ? function->stored_name
                               : naming->requests[function->entry.index].symbol.linkage_name;
        if (name && !(function->definition.flags & TRACE_DEFINITION_EXTERNAL))
            map_add(&counted, hash_text(name, 0));
        if (name && !function->has_definition)
            map_add(&hooked, hash_text(name, 0));
    }
    bool *is_partly_counted = allocate(naming->import->trace.functions.count, sizeof(bool));
    naming->import->is_partly_counted = is_partly_counted;
    for (const struct function_entry *function = first; function; function = function->entry.next) {
        if (!function->has_definition)
            continue;
        const struct module_state *home = naming->homes[function->entry.index];
        uint64_t key = hash_text(function->stored_name, 0);
        if (is_left_out_somewhere(naming, function))
            is_partly_counted[function->entry.index] = true;
        else if (function->definition.flags & TRACE_DEFINITION_EXTERNAL)
            is_partly_counted[function->entry.index] =
                !map_has(&counted, key) && lacks_counted_definition(function, home);
        else
            is_partly_counted[function->entry.index] =
                !map_has(&hooked, key) && has_lost_to_plain_copy(function, home);
    }
}
