/* Finds the real compiler, never the wrapper itself, and tells what it is. A compiler is run to learn that
 * only when its file name does not say. */
#ifndef IFLAME_WRAPPER_COMPILER_H
#define IFLAME_WRAPPER_COMPILER_H

#include "wrapper/command.h"
#include "wrapper/languages.h"

struct compiler {
    struct words command;       /* any launcher, the compiler, and flags that were named with it */
    size_t position;            /* of the compiler in `command` */
    const char *path;           /* of the program that this word starts */
    const char *without_ccache; /* that path, or the one behind it if it is ccache standing in */
    const char *file;           /* `without_ccache` with links resolved */
    bool is_for_cxx, is_for_fortran;
};

/* `choice` is the command that the user asked for, or null. `language` is the wrapper's own. */
struct compiler find_compiler(const char *choice, enum language_kind language);

/* Whether IFLAME_CC, or its like for the language, names a compiler. */
bool is_chosen_by_variable(enum language_kind language);

bool is_on_path(const char *name);

/* Whether a compiler that the wrapper ran has led back here. The command is then complete already. */
bool is_called_by_compiler(void);

/* Makes is_called_by_compiler() true below this process, where find_compiler() then skips `compiler`. */
void mark_in_use(const struct compiler *compiler);

/* What the compiler prints when it is run, without any launcher, with `options` and then `question`. */
const char *ask_compiler(const struct compiler *compiler, struct words options, const char *const *question);

bool is_clang(const struct compiler *compiler);

/* Whether it gives a Fortran source to gcc's own compiler for that language. */
bool compiles_gnu_fortran(const struct compiler *compiler);

/* Whether it takes even a .c file for C++, and links the C++ library. */
bool is_cxx_driver(const struct compiler *compiler);

/* The target triple in the compiler's file name, or null. */
const char *triple_in_name(const struct compiler *compiler);

/* The CPU that `command` builds for, under meson's name for its family. */
const char *target_cpu(const struct compiler *compiler, const struct command *command);

/* The launcher and the compiler, followed by `arguments`. */
struct words compiler_with(const struct compiler *compiler, const char *const *arguments);

#endif
