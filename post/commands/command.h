/* What the commands share in talking to the user: their name before each message, --help and --version, and
 * how they end. */
#ifndef IFLAME_POST_COMMANDS_COMMAND_H
#define IFLAME_POST_COMMANDS_COMMAND_H

#include "post/support/error.h"

#include <stdio.h>

/* The first call in main. The name is not copied. */
void command_begin(const char *name);

/* The last one. Prints the error after a failure, frees it, and returns the exit status. */
int command_end(bool succeeded, struct error *error);

/* Answers --help with this function, or --version if it is NULL. */
bool command_describe(void (*print_help)(FILE *out), struct error *error);

/* Print to standard error, escaped. */
PRINTF_FORMAT(1, 2) void say(const char *format, ...);
void say_error(const struct error *error);

#endif
