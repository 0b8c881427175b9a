/* Writes to and queries one database through InfluxDB's 1.x API. What may pass is tried again, with
 * back-off, so every write must be one that does no harm when it is repeated. */
#ifndef IFLAME_POST_COMMANDS_FLEET_INFLUX_CLIENT_H
#define IFLAME_POST_COMMANDS_FLEET_INFLUX_CLIENT_H

#include "post/commands/fleet/influx/http.h"
#include "post/support/text.h"

struct influx_settings {
    struct http_settings http;
    const char *database;
    int64_t patience_ns; /* for how long a request is tried again */
};

enum influx_failure {
    INFLUX_REFUSED,     /* this request, which says nothing of others */
    INFLUX_HOPELESS,    /* the same, and no change to the server will help */
    INFLUX_UNAVAILABLE, /* for now */
    INFLUX_DENIED,      /* no request will succeed with these settings */
    INFLUX_NO_DATABASE,
    INFLUX_TOO_LARGE,
};

struct influx {
    const struct influx_settings *settings;
    struct http *http;
    enum influx_failure failure; /* of the latest call that failed */
    bool was_cut;                /* it was a query that broke off after a row */
    bool has_answered;           /* some request has succeeded */
    size_t batch_size;           /* in bytes; shrinks if the server asks for it */
    struct text_buffer lines;    /* not yet sent */
};

/* `settings` must outlive it. Call influx_deinit() only after a success. */
bool influx_init(struct influx *influx, const struct influx_settings *settings, struct error *error);
void influx_deinit(struct influx *influx);

/* Print a point to this stream, without its newline, and then call influx_end_line(). */
static inline FILE *influx_line(struct influx *influx)
{
    return influx->lines.stream;
}

/* Sends the lines so far if they fill a batch. After a failure of either call, none is left. */
bool influx_end_line(struct influx *influx, struct error *error);
bool influx_flush(struct influx *influx, struct error *error);

/* Runs one statement, and succeeds only if its whole answer was taken. Times come as nanoseconds.
 * It is not tried again once a row was taken. */
PRINTF_FORMAT(4, 5)
bool influx_query(struct influx *influx, struct row_taker taker, struct error *error, const char *format,
                  ...);

bool influx_create_database(struct influx *influx, struct error *error);

#endif
