#include "post/commands/fleet/influx/reply.h"

#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES_MAX = 64 << 20 };

const char *row_tag(const struct row *row, const char *key)
{
    return or_empty(json_string_value(json_object_get(row->tags, key)));
}

const json_t *row_cell(const struct row *row, const char *column)
{
    for (size_t i = 0; i < json_array_size(row->columns); i++) {
        const char *name = json_string_value(json_array_get(row->columns, i));
        const json_t *cell = json_array_get(row->cells, i);
        if (name && strcmp(name, column) == 0)
            return json_is_null(cell) ? NULL : cell;
    }
    return NULL;
}

int64_t row_integer(const struct row *row, const char *column)
{
    return json_integer_value(row_cell(row, column));
}

const char *row_text(const struct row *row, const char *column)
{
    return json_string_value(row_cell(row, column));
}

static bool refuse(struct reply *reply, const char *problem)
{
    reply->problem = allocate_text("%s", problem);
    return false;
}

static bool take_series(struct reply *reply, const json_t *series)
{
    struct row row = {or_empty(json_string_value(json_object_get(series, "name"))),
                      json_object_get(series, "tags"), json_object_get(series, "columns"), NULL};
    const json_t *values = json_object_get(series, "values");
    for (size_t i = 0; i < json_array_size(values); i++) {
        row.cells = json_array_get(values, i);
        reply->row_count++;
        if (json_array_size(row.cells) != json_array_size(row.columns) ||
            (reply->handle && !reply->handle(reply->context, &row)))
            return refuse(reply, "the reply holds a row that does not fit the layout");
    }
    return true;
}

static bool take_chunk(struct reply *reply, const json_t *chunk)
{
    const json_t *result = json_array_get(json_object_get(chunk, "results"), 0);
    const char *failure = json_string_value(json_object_get(result ? result : chunk, "error"));
    if (failure || !json_is_object(result))
        return refuse(reply, failure ? failure : "the reply is not InfluxDB's");
    reply->is_whole = !json_is_true(json_object_get(result, "partial"));
    const json_t *all = json_object_get(result, "series");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *series = json_array_get(all, i);
        if (i + 1 == json_array_size(all) && json_is_true(json_object_get(series, "partial")))
            reply->is_whole = false;
        if (!take_series(reply, series))
            return false;
    }
    return true;
}

/* A line without its newline that does not parse was cut off, which is no fault of the server's. */
static void take_line(struct reply *reply, bool has_newline)
{
    json_t *chunk = json_loadb(reply->line, reply->length, 0, NULL);
    reply->is_whole = false;
    if (chunk || has_newline)
        take_chunk(reply, chunk);
    json_decref(chunk);
    reply->length = 0;
}

bool reply_feed(struct reply *reply, const char *bytes, size_t size)
{
    while (size > 0 && !reply->problem) {
        const char *newline = memchr(bytes, '\n', size);
        size_t length = newline ? (size_t)(newline - bytes) + 1 : size;
        if (reply->length + length > CHUNK_BYTES_MAX)
            return refuse(reply, "a chunk of the reply is larger than 64 MiB");
        reply->line = grow(reply->line, &reply->capacity, reply->length + length, 1);
        memcpy(reply->line + reply->length, bytes, length);
        reply->length += length;
        bytes += length;
        size -= length;
        if (newline)
            take_line(reply, true);
    }
    return !reply->problem;
}

bool reply_finish(struct reply *reply)
{
    if (reply->length > 0 && !reply->problem)
        take_line(reply, false);
    return reply->is_whole && !reply->problem;
}

void reply_clear(struct reply *reply)
{
    free(reply->line);
    free(reply->problem);
    *reply = (struct reply){.handle = reply->handle, .context = reply->context};
}
