/* A run's command line in a saved trace.
 *
 * Unless the run's arguments were revealed, the file gets numbered stand-ins for them. Those still tell which
 * of its runs had the same command, as a diff must know to tell repetitions from a test suite. A hash would
 * serve across files too, but would let anyone test guesses at a short password. */
#ifndef IFLAME_POST_FORMATS_SAVED_COMMANDS_H
#define IFLAME_POST_FORMATS_SAVED_COMMANDS_H

#include "post/formats/saved/format.h"

/* Numbers the stand-ins of one file. */
struct stand_ins {
    uint64_t scope;
    struct map names, arguments;
    struct arena arena;
};

void stand_ins_init(struct stand_ins *stand_ins, const struct run *runs);
void stand_ins_deinit(struct stand_ins *stand_ins);

/* Returns what to save for one of those runs. Its texts live as long as the run and the stand-ins. */
struct saved_command command_to_save(struct stand_ins *stand_ins, const struct run *run);

/* Gives the command to a run whose modules, threads and heaps are loaded. */
void load_command(struct arena *arena, struct run *run, const struct saved_command *saved);

/* Traces that iflame 0.1.0 saved with --times-from can have a warning that quotes two command lines. Returns
 * the warning's text without them, and leaves the original with the run for --info. */
const char *unquote_commands(struct arena *arena, struct run *run, const char *warning);

#endif
