#include "post/commands/fleet/influx/reply.h"

#include "post/support/text.h"

#include <ctype.h>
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

/* Follows JSON's strings and braces, and tells whether this byte ends a chunk. */
static bool ends_chunk(struct reply *reply, char byte)
{
    if (reply->is_escaped)
        reply->is_escaped = false;
    else if (byte == '"')
        reply->is_in_string = !reply->is_in_string;
    else if (reply->is_in_string)
        reply->is_escaped = byte == '\\';
    else if (byte == '{' || byte == '}')
        reply->depth += byte == '{' ? 1 : -1;
    return reply->depth == 0;
}

bool reply_feed(struct reply *reply, const char *bytes, size_t size)
{
    if (reply->length > CHUNK_BYTES_MAX)
        return refuse(reply, "a chunk of the reply is larger than 64 MiB");
    reply->chunk = grow(reply->chunk, &reply->capacity, reply->length + size, 1);
    for (size_t i = 0; i < size && !reply->problem; i++) {
        if (reply->length == 0 && isspace((unsigned char)bytes[i]))
            continue;
        reply->has_begun = true;
        reply->is_whole = false;
        reply->chunk[reply->length++] = bytes[i];
        if (!ends_chunk(reply, bytes[i]))
            continue;
        json_t *chunk = json_loadb(reply->chunk, reply->length, 0, NULL);
        take_chunk(reply, chunk);
        json_decref(chunk);
        reply->length = 0;
    }
    return !reply->problem;
}

void reply_clear(struct reply *reply)
{
    free(reply->chunk);
    free(reply->problem);
    *reply = (struct reply){.handle = reply->handle, .context = reply->context};
}
