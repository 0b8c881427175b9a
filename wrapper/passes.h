/* Finds the pass that fits a compiler.
 *
 * A pass uses the insides of the program that loads it, its host: gcc's cc1 or clang itself. It may crash any
 * other build of that program. So each pass has a folder of its own, among the user's data or in iflame's
 * installation, where wrapper/pass/kit/build.sh leaves the plugin and the file "fits". Its lines are:
 *
 *   the family, "gcc" or "llvm"
 *   the stamp of the sources, which must be that of this iflame
 *   the plugin's checksum
 *   the compiler's default target
 *   "SIZE TIME PATH" for the host, and for its libLLVM if it has one; these files must be unchanged */
#ifndef IFLAME_WRAPPER_PASSES_H
#define IFLAME_WRAPPER_PASSES_H

#include "wrapper/compiler.h"

/* The plugin's path, or null if there is none for this very compiler and the command's processor. */
const char *find_pass(const struct compiler *compiler, const struct command *command);

/* An option for compiles that the pass ignores and that differs for each build of it. ccache may be set to
 * look at no more than a plugin's size and time, or not at the plugin at all. */
const char *pass_build_option(const char *pass);

#endif
