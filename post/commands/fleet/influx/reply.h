/* Reads the answer to one InfluxQL statement as it arrives. The server sends it in chunks, each of which is a
 * JSON object, with or without a newline between them. Every row in a chunk goes to a handler at once, so the
 * whole answer is never in memory. */
#ifndef IFLAME_POST_COMMANDS_FLEET_INFLUX_REPLY_H
#define IFLAME_POST_COMMANDS_FLEET_INFLUX_REPLY_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* It and its texts live only until the handler returns. */
struct row {
    const char *measurement;
    const json_t *tags, *columns, *cells;
};

/* "" if the row's group has no such tag. */
const char *row_tag(const struct row *row, const char *key);

/* NULL if there is no such column, or no value in it. */
const json_t *row_cell(const struct row *row, const char *column);

/* 0 and NULL if the cell is empty, or of another type. */
int64_t row_integer(const struct row *row, const char *column);
const char *row_text(const struct row *row, const char *column);

/* Returns false for a row that makes no sense. */
typedef bool row_handler(void *context, const struct row *row);

/* Starts zeroed, but for the first two members. */
struct reply {
    row_handler *handle; /* NULL if no rows are expected */
    void *context;
    char *chunk; /* as much of it as has come */
    size_t length, capacity;
    int depth; /* of the braces that are open in it */
    bool is_in_string, is_escaped;
    bool has_begun; /* something but blanks has come */
    uint64_t row_count;
    bool is_whole; /* the latest chunk said that none follows */
    char *problem; /* the server's error, or what is wrong with the reply */
};

/* Returns false once there is a problem. */
bool reply_feed(struct reply *reply, const char *bytes, size_t size);

/* Frees what it holds, and leaves it ready for another answer. */
void reply_clear(struct reply *reply);

#endif
