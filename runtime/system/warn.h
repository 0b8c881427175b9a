/* The only place where the runtime prints. Call these with the process lock held, or at start-up. */
#ifndef IFLAME_WARN_H
#define IFLAME_WARN_H

#include <stddef.h>

/* Notes which file standard error is. Nothing is printed once the program has put another there. */
void iflame_warnings_start(void);

/* Prints one line made of the strings, without blocking and without raising a signal. */
void iflame_warn_parts(const char *const *parts);
#define WARN(...) iflame_warn_parts((const char *const[]){__VA_ARGS__, NULL})

/* For a negated errno. */
const char *iflame_describe_error(int error);

/* Reports a failure to record, given as a negated errno. Only the first one is printed. */
void iflame_warn_failure(const char *action, const char *path, int error, const char *consequence);

#endif
