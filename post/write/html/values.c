#include "post/write/html/values.h"

#include "post/support/text.h"

#include <inttypes.h>
#include <stdlib.h>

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
