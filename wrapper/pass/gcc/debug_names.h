/* gcc's debug information has no linkage name for a C++ function that is private to its file, as is any
 * lambda in a plain function and each template that is given one. Where such a function is inlined, samples
 * could not tell it from its template's other instances. This adds the names, as clang does.
 * It does the same for private Fortran procedures, which would lose their module or host. */
#ifndef IFLAME_WRAPPER_PASS_GCC_DEBUG_NAMES_H
#define IFLAME_WRAPPER_PASS_GCC_DEBUG_NAMES_H

namespace iflame
{

void name_private_functions();

} // namespace iflame

#endif
