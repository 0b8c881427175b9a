/* The user and password, or the token, that the server is given. No message that these functions make holds
 * any part of a secret. The texts belong to the arena or the environment. */
#ifndef IFLAME_POST_COMMANDS_FLEET_INFLUX_CREDENTIALS_H
#define IFLAME_POST_COMMANDS_FLEET_INFLUX_CREDENTIALS_H

#include "post/support/arena.h"
#include "post/support/error.h"

#define CREDENTIALS_REMEDY "Set INFLUX_USERNAME and INFLUX_PASSWORD, or name a file with --credentials."

/* Each is NULL if it is not given. A token comes before a user. */
struct credentials {
    const char *user, *password, *token;
};

/* From the NAME=VALUE lines of the file at `path`, or from the environment if that is NULL. */
bool credentials_load(struct credentials *credentials, struct arena *arena, const char *path,
                      struct error *error);

/* Overwrites the secrets in a text that came from a server. */
void credentials_conceal(const struct credentials *credentials, char *text);

#endif
