/* Finds the calls that lead to uncounted functions, and names those. The pass cannot tell, since it sees one
 * source file at a time. So a callee is uncounted if no function of the trace has its name. */
#include "post/read/recorded/naming/naming.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"

#include <string.h>

/* While they are being named, `library_frames` has 1 more than the indexes of their requests. */
enum { NO_REQUEST = 0 };

struct callee_naming {
    struct naming *naming;
    struct map counted_names, public_names; /* the second has those of the first that are not local */
    struct map requests;                    /* for each callee that has been met */
};

uint64_t hash_of_name(const char *linkage_name)
{
    SCOPED_FREE char *name = allocate_text("%.*s", (int)linkage_name_length(linkage_name), linkage_name);
    linkage_name_merge_variants(name);
    return hash_text(name, 0);
}

const struct module_entry *module_of_layout(const struct layout_entry *layout)
{
    for (uint32_t i = 0; i < layout->record.frame_count; i++)
        if (layout->frames[i].function)
            return layout->frames[i].function->module;
    return layout->module;
}

uint32_t caller_frame(const struct trace_import *import, const struct call_entry *call, uint32_t top)
{
    const struct function_entry *caller = call->layout->frames[call->record.frame].function;
    return caller ? import->frames[caller->entry.index] : call->layout->is_outlined ? top : ROOT_FRAME;
}

/* The runtime stands in for some functions of the C library. */
static bool is_beside_caller(const struct module_state *module, const struct call_entry *call,
                             const char *name, struct symbol *symbol)
{
    return is_usable(module) &&
           symbolizer_function_called(module->symbolizer, name, call->is_local, call->layout->record.code,
                                      symbol) &&
           !strstr(symbolizer_section_at(module->symbolizer, symbol->address), "iflame_text");
}

/* The linker's --wrap=NAME sends calls of NAME to __wrap_NAME, and those of __real_NAME to NAME. */
static bool leads_to_counted_wrapper(const struct callee_naming *callees, const struct module_state *home,
                                     const struct call_entry *call)
{
    SCOPED_FREE char *wrapper = allocate_text("__wrap_%s", call->callee->name);
    return !call->is_local && map_has(&callees->counted_names, hash_of_name(wrapper)) &&
           is_beside_caller(home, call, wrapper, &(struct symbol){0});
}

/* A private function has no bearing on a public one of its name. But link-time optimization makes some public
 * under a longer name. */
static bool is_counted(const struct callee_naming *callees, const char *name, bool is_public)
{
    is_public &= name[linkage_name_length(name)] == '\0';
    return map_has(is_public ? &callees->public_names : &callees->counted_names, hash_of_name(name));
}

static uint32_t request_callee(const struct callee_naming *callees, const struct call_entry *call)
{
    struct naming *naming = callees->naming;
    const struct callee_entry *callee = call->callee;
    const char *unwrapped = after_prefix(callee->name, TRACE_UNWRAPPED_PREFIX);
    const char *name = unwrapped ? unwrapped : callee->name;
    if (is_counted(callees, name, true))
        return NO_REQUEST;
    const struct module_state *home = open_module(naming, module_of_layout(call->layout));
    if (leads_to_counted_wrapper(callees, home, call))
        return NO_REQUEST;
    struct symbol symbol;
    if (is_beside_caller(home, call, name, &symbol)) {
        bool is_public = !call->is_local && !symbol.local;
        /* The symbol has another name if the call is to an alias. */
        if (is_counted(callees, name, is_public) ||
            is_counted(callees, symbol.linkage_name, is_public && strcmp(symbol.linkage_name, name) == 0))
            return NO_REQUEST;
    } else if (is_counted(callees, name, callee->module != NULL)) {
        return NO_REQUEST;
    } else {
        symbol = (struct symbol){.local = call->is_local};
        if (!call->is_local)
            home = callee->module ? &naming->modules[callee->module->entry.index] : NULL;
    }
    if (!symbol.local || !symbol.linkage_name)
        symbol.linkage_name = name;
    return 1 + add_request(naming, home, (struct function_description){.symbol = symbol});
}

void name_callees(struct naming *naming)
{
    struct trace_import *import = naming->import;
    const struct trace_file *trace = &import->trace;
    struct callee_naming callees = {.naming = naming};
    for (uint32_t i = 0; trace->call_count && i < trace->functions.count; i++) {
        const struct symbol *symbol = &naming->requests[i].symbol;
        if (symbol->linkage_name)
            map_add(&callees.counted_names, hash_of_name(symbol->linkage_name));
        if (symbol->linkage_name && !symbol->local)
            map_add(&callees.public_names, hash_of_name(symbol->linkage_name));
    }
    import->library_frames = allocate(trace->call_count, sizeof(*import->library_frames));
    for (size_t i = 0; i < trace->call_count; i++) {
        const struct call_entry *call = &trace->calls[i];
        if (!call->is_made || !call->callee)
            continue;
        uint64_t key = pair_key(call->callee->entry.ref, call->is_local ? call->layout->entry.ref : 0);
        uint32_t request = map_find(&callees.requests, key);
        import->library_frames[i] = request != MAP_ABSENT
                                        ? request
                                        : map_intern(&callees.requests, key, request_callee(&callees, call));
    }
    map_deinit(&callees.counted_names);
    map_deinit(&callees.public_names);
    map_deinit(&callees.requests);
}

void give_callees_frames(const struct naming *naming)
{
    const struct trace_import *import = naming->import;
    for (size_t i = 0; i < import->trace.call_count; i++)
        if (import->library_frames[i] != NO_REQUEST)
            import->library_frames[i] = import->frames[import->library_frames[i] - 1];
}
