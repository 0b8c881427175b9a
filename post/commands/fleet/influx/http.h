/* Single requests to one server, over a connection that is kept. TLS is verified, and no redirect is
 * followed. */
#ifndef IFLAME_POST_COMMANDS_FLEET_INFLUX_HTTP_H
#define IFLAME_POST_COMMANDS_FLEET_INFLUX_HTTP_H

#include "post/commands/fleet/influx/credentials.h"
#include "post/commands/fleet/influx/reply.h"

struct http_settings {
    const char *url;
    const char *ca_file; /* or NULL for the system's authorities */
    struct credentials credentials;
};

struct http_request {
    const char *target; /* what follows the server's URL: "/write?db=x" */
    const char *body;
    size_t size;
    struct reply *reply; /* takes the answer to a query, whose body is a form; NULL for a write */
};

enum http_outcome {
    HTTP_ANSWERED,
    HTTP_BROKEN,    /* no connection, or it did not last */
    HTTP_UNTRUSTED, /* TLS failed */
};

struct http_response {
    enum http_outcome outcome;
    long status;
    char text[4096]; /* why it was not answered, or the start of a body that no reply took */
};

struct http;

/* Returns NULL if the URL will not do, with an error that does not repeat it. `settings` must outlive the
 * result. */
struct http *http_create(const struct http_settings *settings, struct error *error);
void http_destroy(struct http *http);

void http_post(struct http *http, const struct http_request *request, struct http_response *response);

/* Escapes a value for a URL or a form. */
const char *url_escape(struct arena *arena, const char *text);

#endif
