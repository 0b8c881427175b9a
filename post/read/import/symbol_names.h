/* Spells a symbol that another tool printed as a native trace would, so that the two can be paired. */
#ifndef IFLAME_POST_READ_IMPORT_SYMBOL_NAMES_H
#define IFLAME_POST_READ_IMPORT_SYMBOL_NAMES_H

#include <stdbool.h>

/* Whether the symbol encodes a name: that of a C++ function, such as _Z5parsev, or of a Fortran procedure,
 * such as __solver_MOD_step. dgemm_ does not, since it may be a C function. */
bool symbol_is_mangled(const char *symbol);

/* The caller owns both, and frees them with symbol_names_deinit(). */
struct symbol_names {
    char *name;      /* without return type, parameters or clone suffix */
    char *full_name; /* with the parameters, if the symbol had them */
};

/* The symbol may be mangled. What does not look like C or C++, such as the names of generated code, stays as
 * it is. */
struct symbol_names symbol_names_of(const char *symbol);
void symbol_names_deinit(struct symbol_names *names);

#endif
