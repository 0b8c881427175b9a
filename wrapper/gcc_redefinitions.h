/* Finds C functions that the user defines and a system header declares, such as a program's own malloc.
 *
 * gcc's C compiler places such a function in the header, and so would leave it without hooks. */
#ifndef IFLAME_WRAPPER_GCC_REDEFINITIONS_H
#define IFLAME_WRAPPER_GCC_REDEFINITIONS_H

#include <stdbool.h>

/* Both may say yes wrongly, which only costs a compile. */
bool object_may_lack_hooks(const char *path);
bool source_may_redefine(const char *preprocessed_source);

#endif
