/* Carries a client's requests to the real server one at a time, so that a test can act at an exact point
 * between them. It speaks HTTP/1.0, in which nothing but a reply's content shows that it was cut. */
#ifndef IFLAME_TESTS_FLEET_RELAY_H
#define IFLAME_TESTS_FLEET_RELAY_H

#include "tests/fleet/server.h"

#define RELAYED_PUSH "exec iflame-fleet push --url \"$RELAY\" --db test "
#define RELAYED_PULL "exec iflame-fleet pull --url \"$RELAY\" --db test "

struct request {
    int connection;
    const char *target;
    const char *headers;
    char *body; /* lives as long as the test, and may be shortened */
};

/* Sets $RELAY to its URL. */
void relay_open(void);

/* Waits for a request. Returns false once `client` has ended. */
bool relay_take(struct request *request, pid_t client);

/* Returns the server's whole reply. */
const char *relay_forward(const struct request *request);

/* Sends these bytes, which may be none, and hangs up. */
void relay_answer(const struct request *request, const char *reply);

/* Relays all that `client` asks, and returns its exit status. */
int relay_finish(pid_t client);

bool request_is_write(const struct request *request);

#endif
