/* What a gcc or clang command line asks for. */
#ifndef IFLAME_WRAPPER_COMMAND_H
#define IFLAME_WRAPPER_COMMAND_H

#include "wrapper/support/text.h"

/* How far the compiler goes. Of several that are asked for, the earliest wins. */
enum goal { GOAL_QUERY, GOAL_PREPROCESS, GOAL_COMPILE, GOAL_LINK };

struct linker_place {
    size_t argument; /* in a command's `arguments` */
    size_t piece;    /* how many words come before it in a -Wl list */
};

struct command {
    struct words arguments;
    enum goal goal;
    struct words sources;         /* C, C++ and Fortran, and headers to precompile; "-" is standard input */
    struct words fortran_sources; /* those of them that are Fortran */
    const char *preprocessed_source; /* one of the rest that needs no preprocessor, or null */
    bool needs_preprocessor;         /* for one of the rest */
    bool has_cxx_source;
    struct words other_sources;  /* in languages that cannot be counted */
    struct words linker_words;   /* inputs, -l options and whatever goes through -Wl and -Xlinker */
    struct linker_place libc_at; /* where libc is first named, if it is */
    struct words user_folders;   /* -I and its like */
    struct words forced_includes;
    struct words system_folders; /* -isystem and its like */
    struct words target_options; /* options that choose the machine and its tools, with their values */
    const char *target;          /* a triple, or null */
    bool names_libc;
    bool gets_static_libc; /* by an option for the linker */
    bool chooses_debug_level;
    bool optimizes_at_link;
};

/* `arguments` holds neither the program's name nor response files. */
struct command parse_command(struct words arguments);

/* Whether the compiler takes the next argument for this one's value. */
bool takes_separate_value(const char *option);

bool has_option(const struct command *command, const char *const *spellings);

#endif
