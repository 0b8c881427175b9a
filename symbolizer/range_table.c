#include "symbolizer/range_table.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(struct range_table *table)
{
    if (table->count < table->capacity)
        return true;
    size_t capacity = table->capacity * 2 + 16;
    struct range *ranges = reallocarray(table->ranges, capacity, sizeof *ranges);
    if (!ranges)
        return false;
    table->ranges = ranges;
    char *values = reallocarray(table->values, capacity, table->value_size);
    if (!values)
        return false;
    table->values = values;
    table->capacity = capacity;
    return true;
}

void range_table_add(struct range_table *table, uint64_t start, uint64_t end, const void *value, size_t size)
{
    table->value_size = size;
    if (start >= end || !make_room(table))
        return;
    memcpy(table->values + table->count * size, value, size);
    table->ranges[table->count] = (struct range){.start = start, .end = end, .index = table->count};
    table->count++;
}

/* A search walks backwards, so among equals the first to be added goes last. */
static int compare_ranges(const void *left_pointer, const void *right_pointer)
{
    const struct range *left = left_pointer;
    const struct range *right = right_pointer;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->index < right->index) - (left->index > right->index);
}

void range_table_sort(struct range_table *table)
{
    if (table->count == 0)
        return;
    qsort(table->ranges, table->count, sizeof *table->ranges, compare_ranges);
    uint64_t reach = 0;
    for (struct range *range = table->ranges; range < table->ranges + table->count; range++) {
        if (range->end > reach)
            reach = range->end;
        range->reach = reach;
    }
}

const struct range *range_table_find(const struct range_table *table, uint64_t address)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low > 0 && table->ranges[low - 1].reach > address; low--) {
        if (table->ranges[low - 1].end > address)
            return &table->ranges[low - 1];
    }
    return NULL;
}

void *range_table_value(const struct range_table *table, const struct range *range)
{
    return table->values + range->index * table->value_size;
}

void range_table_deinit(struct range_table *table)
{
    free(table->ranges);
    free(table->values);
    *table = (struct range_table){0};
}
