/* Maps address ranges, which may overlap, to values of one size. */
#ifndef IFLAME_SYMBOLIZER_RANGE_TABLE_H
#define IFLAME_SYMBOLIZER_RANGE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct range {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the highest end of this range and of those before it */
    size_t index;   /* of its value */
};

/* Starts all zero. */
struct range_table {
    struct range *ranges;
    char *values;
    size_t value_size;
    size_t count;
    size_t capacity;
};

/* Copies the value. Leaves out an empty range, and one for which there is no memory. */
void range_table_add(struct range_table *table, uint64_t start, uint64_t end, const void *value, size_t size);

/* Call this after the last range is added, and before the first is looked for. */
void range_table_sort(struct range_table *table);

/* Of the ranges that hold `address`, the one that starts last and then was added first, or NULL. */
const struct range *range_table_find(const struct range_table *table, uint64_t address);

void *range_table_value(const struct range_table *table, const struct range *range);
void range_table_deinit(struct range_table *table);

#endif
