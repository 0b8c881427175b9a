/* Writes to and queries one database through InfluxDB's 1.x API. A request that fails for a passing reason is
 * tried again, with back-off, so every write must be one that does no harm when it is repeated. */
#ifndef IFLAME_POST_COMMANDS_FLEET_INFLUX_CLIENT_H
#define IFLAME_POST_COMMANDS_FLEET_INFLUX_CLIENT_H

#include "post/commands/fleet/influx/http.h"
#include "post/support/text.h"

struct influx_settings {
    struct http_settings http;
    const char *database;
    int64_t retry_ns; /* for how long a request is tried again */
};

enum influx_failure {
    INFLUX_REFUSED,     /* this request failed, which says nothing of others */
    INFLUX_HOPELESS,    /* the same, and no change to the server will help */
    INFLUX_UNAVAILABLE, /* the server may answer later */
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
    bool may_keep_old_values;    /* of a field that is overwritten, by what the server has shown so far */
    size_t batch_size;           /* in bytes; shrinks if the server asks for it */
    struct text_buffer lines;    /* not yet sent */
};

/* `settings` must outlive it. Call influx_deinit() only after a success. */
bool influx_init(struct influx *influx, const struct influx_settings *settings, struct error *error);
void influx_deinit(struct influx *influx);

/* Adds to the point that is being made, in the line protocol. */
PRINTF_FORMAT(2, 3) void influx_print(struct influx *influx, const char *format, ...);

/* Gives the point its timestamp, and sends the points so far if they fill a batch. After a failure of
 * either call, none is left. */
bool influx_end_point(struct influx *influx, int64_t time, struct error *error);
bool influx_flush(struct influx *influx, struct error *error);

/* Runs one statement, and succeeds only if its whole answer was taken. Times come as nanoseconds.
 * It is not tried again once a row was taken. */
PRINTF_FORMAT(5, 6)
bool influx_query(struct influx *influx, row_handler *handle, void *context, struct error *error,
                  const char *format, ...);

bool influx_create_database(struct influx *influx, struct error *error);

#endif
