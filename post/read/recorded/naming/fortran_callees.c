/* Names the uncounted procedures of a Fortran program as its source does: dgemm and not dgemm_. The symbol
 * alone cannot tell, since a C function's name may end in an underscore too. Who calls a procedure makes no
 * difference, or its name would change from run to run. */
#include "post/read/recorded/naming/naming.h"
#include "symbolizer/names/fortran.h"

static bool has_counted_fortran(const struct naming *naming, size_t counted)
{
    for (size_t i = 0; i < counted; i++) {
        const struct symbol *symbol = &naming->requests[i].symbol;
        char name[FORTRAN_NAME_SIZE];
        if ((symbol->file && is_fortran_file(symbol->file)) ||
            (symbol->linkage_name && write_fortran_name(name, symbol->linkage_name)) ||
            fortran_declared_name(symbol->linkage_name, symbol->source_name))
            return true;
    }
    return false;
}

/* The program's own C keeps the names that its debug information has. A library's C, as in OpenBLAS, does
 * not: a call into a library is named without that information, and samples must agree with it. */
static bool is_declared(const struct symbol *symbol, const struct module_state *home)
{
    return fortran_declared_name(symbol->linkage_name, symbol->source_name) ||
           (symbol->source_name && home && home->has_frames);
}

void name_fortran_callees(struct naming *naming, size_t first_uncounted)
{
    if (!has_counted_fortran(naming, first_uncounted))
        return;
    for (size_t i = first_uncounted; i < naming->request_count; i++) {
        struct symbol *symbol = &naming->requests[i].symbol;
        size_t length =
            symbol->linkage_name && !symbol->local ? fortran_called_length(symbol->linkage_name) : 0;
        if (length && !is_declared(symbol, naming->homes[i]))
            symbol->source_name =
                arena_print(&naming->import->trace.arena, "%.*s", (int)length, symbol->linkage_name);
    }
}
