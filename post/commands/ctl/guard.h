/* Decides which requests come from the page whose URL was printed. Other users of the machine lack the
 * token. Other sites in the user's browser lack it too, and also show in Origin or, if they point a name of
 * theirs at the loopback address, in Host. */
#ifndef IFLAME_POST_COMMANDS_CTL_GUARD_H
#define IFLAME_POST_COMMANDS_CTL_GUARD_H

#include "post/support/error.h"

enum { TOKEN_LENGTH = 32 };

struct guard {
    char token[TOKEN_LENGTH + 1];
};

/* What a request carries. Each is NULL if it is missing. */
struct credentials {
    const char *token;
    const char *host;
    const char *origin;
};

bool guard_init(struct guard *guard, struct error *error);

/* Returns why the request is refused, or NULL. */
const char *guard_check(const struct guard *guard, const struct credentials *credentials);

#endif
