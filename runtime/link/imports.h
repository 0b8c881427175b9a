/* An executable that was built without the wrappers has none of the runtime's names, so libiflame.so hears of
 * no call that the host or its plain libraries make. This points their entries for a function of libc's, in
 * their global offset tables, at the runtime's. */
#ifndef IFLAME_LINK_IMPORTS_H
#define IFLAME_LINK_IMPORTS_H

#include <stddef.h>
#include <stdint.h>

struct redirection {
    const char *name;
    uintptr_t original, replacement;
};

/* In all the modules that are loaded by now, and always with the same table. A name is left alone if a
 * second module defines it, as a sanitizer does. Takes the loader's lock. */
void iflame_imports_redirect(const struct redirection *table, size_t count);

#endif
