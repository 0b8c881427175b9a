#include "post/write/packing.h"

#include "post/support/hash.h"
#include "post/support/text.h"
#include "post/write/json_values.h"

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

/* No other number ends in this digit. */
void packed_column_trim(struct packed_column *column)
{
    while (column->length && column->digits[column->length - 1] == 'A')
        column->length--;
}

json_t *packed_column_finish(struct packed_column *column)
{
    json_t *string = json_stringn_nocheck(or_empty(column->digits), column->length);
    free(column->digits);
    *column = (struct packed_column){0};
    return string;
}

json_t *packed_columns_finish(json_t *object, const char *const *keys, struct packed_column *columns,
                              size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(object, keys[i], packed_column_finish(&columns[i]));
    return object;
}

uint32_t text_table_number(struct text_table *table, const char *text)
{
    if (!text)
        return 0;
    uint32_t number = map_intern(&table->by_hash, hash_text(text, 0), (uint32_t)table->count + 1);
    if (number > table->count)
        APPEND_TO(table->texts, table->count, table->capacity, arena_copy(&table->arena, text));
    return number;
}

void text_table_deinit(struct text_table *table)
{
    free(table->texts);
    map_deinit(&table->by_hash);
    arena_deinit(&table->arena);
}
