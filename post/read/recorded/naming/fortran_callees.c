/* Names the uncounted procedures that Fortran code calls as that code does: dgemm and not dgemm_. The symbol
 * alone cannot tell, since a C function's name may end in an underscore too. */
#include "post/read/recorded/naming/naming.h"
#include "post/support/hash.h"
#include "symbolizer/names/fortran.h"

static bool is_made_by_fortran(const struct call_entry *call)
{
    const struct function_entry *caller = call->layout->frames[call->record.frame].function;
    if (call->file && is_fortran_file(call->file))
        return true;
    if (!caller || !caller->has_definition)
        return false;
    char name[FORTRAN_NAME_SIZE];
    return (caller->file && is_fortran_file(caller->file)) || write_fortran_name(name, caller->stored_name) ||
           fortran_declared_name(caller->stored_name, caller->source_name);
}

void name_fortran_callees(struct naming *naming, size_t first_uncounted)
{
    struct trace_import *import = naming->import;
    SCOPED(map_deinit) struct map called = {0};
    for (size_t i = 0; i < import->trace.call_count; i++) {
        uint32_t request = import->library_frames[i];
        const struct symbol *callee = request ? &naming->requests[request - 1].symbol : NULL;
        if (callee && !callee->source_name && fortran_called_length(callee->linkage_name) &&
            is_made_by_fortran(&import->trace.calls[i]))
            map_add(&called, hash_text(callee->linkage_name, 0));
    }
    /* Samples find the same functions, which must get the same names. */
    for (size_t i = first_uncounted; called.count && i < naming->request_count; i++) {
        struct symbol *symbol = &naming->requests[i].symbol;
        if (symbol->linkage_name && map_has(&called, hash_text(symbol->linkage_name, 0)))
            symbol->source_name =
                arena_print(&import->trace.arena, "%.*s", (int)fortran_called_length(symbol->linkage_name),
                            symbol->linkage_name);
    }
}
