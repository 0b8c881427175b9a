/* What the pass does only in gcc's Fortran compiler. Each function is safe under any other. */
#ifndef IFLAME_WRAPPER_PASS_GCC_FORTRAN_H
#define IFLAME_WRAPPER_PASS_GCC_FORTRAN_H

#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

/* Before the source is parsed. gfortran's symbol for a contained procedure is a private one such as "init.0".
 * This puts its host in front, in the way of a module, so that every reader of symbols can tell it. */
void name_contained_procedures();

/* For the function that is being compiled. If it is the code that a procedure shares with its ENTRY
 * statements, gfortran has given it an arbitrary line and no module. This gives it the procedure's. */
void place_body_of_entries();

/* Whether the function that is being compiled is the `main` that gfortran writes to start the program. */
bool is_fortran_startup();

/* For the function that is being compiled. gfortran tells the optimizer that a pure function writes no
 * memory, but one that is counted does. */
void keep_calls_of_pure_procedures();

/* Whether an exclusion names the function, by the rules of the language that is being compiled. */
bool has_excluded_name(tree function);

} // namespace iflame

#endif
