#include "post/write/html/values.h"

#include "post/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 5, MORE_DIGITS = 1 << DIGIT_BITS, MOST_DIGITS = 13 };

void packed_column_add(struct packed_column *column, uint64_t number)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    column->digits = grow(column->digits, &column->capacity, column->length + MOST_DIGITS, 1);
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        column->digits[column->length++] = alphabet[MORE_DIGITS | number % MORE_DIGITS];
    column->digits[column->length++] = alphabet[number];
}

json_t *packed_column_finish(struct packed_column *column)
{
    json_t *string = json_stringn_nocheck(column->digits ? column->digits : "", column->length);
    free(column->digits);
    *column = (struct packed_column){0};
    return string;
}

json_t *page_text(const char *raw)
{
    if (!raw)
        return json_null();
    struct arena arena = {0};
    json_t *string = json_string(text_escape(&arena, raw, ""));
    arena_deinit(&arena);
    return string;
}

json_t *page_id(uint64_t id)
{
    return json_sprintf("%016" PRIx64, id);
}

/* In JSON a '<' can only be within a string, where this spelling means the same and ends no element. */
static int write_without_tags(const char *text, size_t size, void *out)
{
    for (const char *tag; (tag = memchr(text, '<', size)); text = tag + 1) {
        fwrite(text, 1, (size_t)(tag - text), out);
        fputs("\\u003c", out);
        size -= (size_t)(tag - text) + 1;
    }
    fwrite(text, 1, size, out);
    return 0;
}

void write_page_data(FILE *out, json_t *data)
{
    if (!data || json_dump_callback(data, write_without_tags, out, JSON_COMPACT) != 0)
        out_of_memory();
    json_decref(data);
}
