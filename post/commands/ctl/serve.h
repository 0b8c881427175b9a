/* iflame-ctl serve: the viewer, for a running program. */
#ifndef IFLAME_POST_COMMANDS_CTL_SERVE_H
#define IFLAME_POST_COMMANDS_CTL_SERVE_H

#include "post/commands/ctl/routes.h"

/* Listens on 127.0.0.1, at a free port if `port` is 0, prints the page's URL, and answers until SIGINT or
 * SIGTERM, which is no failure. */
bool serve(const struct served *served, unsigned port, struct error *error);

#endif
