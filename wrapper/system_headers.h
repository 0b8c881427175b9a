/* Which files are system headers: those below the compiler's own include folders, and below the folders
 * that the command declares as such, unless one of these holds the source file too. */
#ifndef IFLAME_WRAPPER_SYSTEM_HEADERS_H
#define IFLAME_WRAPPER_SYSTEM_HEADERS_H

#include "wrapper/compiler.h"

/* The folders that are declared on the command line or in the environment, in each way that gcc may spell
 * them, with a slash at the end. */
struct words declared_system_patterns(const struct command *command);

/* Those and the compiler's own folders, each with a slash at the end. For gcc, they are to be found anywhere
 * in a path. For clang, which is asked, each is absolute and has no "..", and one that is reached through a
 * link is there in both spellings. */
struct words system_patterns(const struct compiler *compiler, const struct command *command);

/* Only the folders of gcc's C++ library, which gcc is asked for, in the same form. */
struct words gcc_cxx_library_patterns(const struct compiler *compiler, const struct command *command);

#endif
