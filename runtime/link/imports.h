/* Points the modules' entries for a function, in their global offset tables, at the runtime's. That serves
 * where the runtime cannot take the function's name: an executable that was built without the wrappers has
 * none of its names, and a definition of OpenMP's would keep the linker from taking the library. */
#ifndef IFLAME_LINK_IMPORTS_H
#define IFLAME_LINK_IMPORTS_H

#include "runtime/system/exports.h"

#include <stddef.h>

struct redirections {
    const struct redirection *rows; /* one without an original is passed over */
    size_t count;
    /* Each original is the definition that the loader would choose. Otherwise a name is left alone if a
     * second module defines it, as a sanitizer does. */
    bool are_first;
    uint64_t loads_seen; /* starts as 0 */
};

/* In all the modules that are loaded by now. Takes the loader's lock. */
void iflame_imports_redirect(struct redirections *table);

/* The same for the entries of an OpenMP library. `is_start` says that no module has been opened yet. */
void iflame_imports_redirect_openmp(bool is_start);

#endif
