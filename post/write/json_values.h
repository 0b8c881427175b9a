/* Builds the JSON of reports, in which what is unknown is null. */
#ifndef IFLAME_POST_WRITE_JSON_VALUES_H
#define IFLAME_POST_WRITE_JSON_VALUES_H

#include "post/model/profile.h"
#include "post/support/text.h"

#include <jansson.h>
#include <math.h>

enum { SIGNIFICANT_DIGITS = 15 };

static inline void put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        out_of_memory();
}

/* Returns `value`, which now belongs to the array. */
static inline json_t *append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        out_of_memory();
    return value;
}

static inline json_t *put_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    put(object, key, array);
    return array;
}

static inline json_t *text(const char *raw)
{
    if (!raw)
        return json_null();
    SCOPED(arena_deinit) struct arena arena = {0};
    return json_string(text_repair(&arena, raw));
}

/* The same string, spelled out, for a writer that prints its JSON as it goes. */
static inline const char *quote_json(struct arena *arena, const char *raw)
{
    json_t *string = text(raw);
    size_t size = json_dumpb(string, NULL, 0, JSON_ENCODE_ANY);
    char *quoted = arena_allocate(arena, size + 1, 1);
    if (!size || json_dumpb(string, quoted, size, JSON_ENCODE_ANY) != size)
        out_of_memory();
    json_decref(string);
    return quoted;
}

static inline json_t *integer(bool known, uint64_t number)
{
    if (!known)
        return json_null();
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

static inline json_t *positive(uint64_t number)
{
    return integer(number != 0, number);
}

/* To a thousandth. */
static inline json_t *real(bool known, double number)
{
    return known && isfinite(number) ? json_real(round(number * 1000) / 1000) : json_null();
}

static inline void add_notices(json_t *array, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        json_t *object = append(array, json_object());
        put(object, "kind", text(notice_kind_names[profile->notices[i].kind]));
        put(object, "text", text(profile->notices[i].text));
    }
}

/* Frees the report. */
static inline void print_json(FILE *out, json_t *report)
{
    /* Only ASCII, so that no name can act on a terminal. */
    int status =
        json_dumpf(report, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    json_decref(report);
    if (status != 0 && !ferror(out))
        out_of_memory();
    fputc('\n', out);
}

#endif
