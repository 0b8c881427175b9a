/* Spells a symbol that another tool printed as a native trace would, so that the two can be paired. */
#ifndef IFLAME_POST_READ_IMPORT_SYMBOL_NAMES_H
#define IFLAME_POST_READ_IMPORT_SYMBOL_NAMES_H

#include <stdbool.h>

/* In the way of C++, or plainly in that of Fortran. */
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
