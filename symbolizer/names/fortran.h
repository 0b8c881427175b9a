/* Reads the symbols of Fortran procedures. Any string is safe to pass.
 *
 * The symbol of a module's procedure, such as gfortran's __solver_MOD_step, tells its name. That of an
 * external procedure, dgemm_, and that of the main program, MAIN__, do not: a C function can have the same
 * symbol. Those are named only with the help of their declarations. Fortran ignores case, and compilers keep
 * the lower one. */
#ifndef IFLAME_SYMBOLIZER_NAMES_FORTRAN_H
#define IFLAME_SYMBOLIZER_NAMES_FORTRAN_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FORTRAN_MAIN_PROGRAM "MAIN__"
#define FORTRAN_SCOPE_MARK "_MOD_"

enum { FORTRAN_NAME_SIZE = 512 };

/* The length of a symbol of any language, without a suffix such as ".isra.0" or "@plt". It is here because
 * some Fortran symbols have dots of their own, which start no suffix. */
size_t symbol_stem_length(const char *symbol);

/* Writes a name such as solver::step, if the symbol alone tells it. A suffix is left out. */
bool write_fortran_name(char name[FORTRAN_NAME_SIZE], const char *symbol);

/* The name of an external procedure or a main program that was declared as `source_name`, or else NULL.
 * Either may be NULL. */
const char *fortran_declared_name(const char *symbol, const char *source_name);

/* The symbol that a plain build has for the procedure, if that alone does not tell its name, or else NULL. */
const char *fortran_opaque_symbol(const char *symbol, const char *source_name);

/* How much of the symbol a Fortran program spells when it calls an external procedure, or 0 if it is none. */
size_t fortran_called_length(const char *symbol);

/* By its suffix. */
bool is_fortran_file(const char *path);

#ifdef __cplusplus
}
#endif

#endif
