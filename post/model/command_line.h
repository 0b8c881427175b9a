/* The words that a program was started with. They may hold a password, and so may the first of them, which
 * the program's parent is free to choose.
 *
 * Only run.c and the saved format include this header. To all other code the struct is opaque, so no output
 * can print a command line before runs_reveal_arguments() has put it into the run. */
#ifndef IFLAME_POST_MODEL_COMMAND_LINE_H
#define IFLAME_POST_MODEL_COMMAND_LINE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct command_line {
    const char *program;   /* a name that is safe to show, or NULL */
    const char *name;      /* argv[0] */
    const char *arguments; /* the other words, each after a space */

    /* A trace that was saved without --arguments has stand-ins, such as "[arguments 2]", for the arguments
     * and for a name other than `program`. This is then not 0, and identifies the runs that were saved
     * together: only among those do equal stand-ins mean equal words. */
    uint64_t stand_in_scope;
};

static inline bool name_is_program(const struct command_line *line)
{
    return line->program && strcmp(line->name, line->program) == 0;
}

#endif
