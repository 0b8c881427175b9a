/* Reads the command line of iflame-report and prints its help, both from the tables of options and of
 * writers. */
#ifndef IFLAME_POST_COMMANDS_REPORT_PARSE_H
#define IFLAME_POST_COMMANDS_REPORT_PARSE_H

#include "post/commands/report/options.h"

/* Fills in and finishes options that have just been initialized. They point into argv. */
bool parse_command_line(struct options *options, int argc, char **argv, struct error *error);

void print_help(FILE *out);

#endif
