#include "post/commands/fleet/database/totals.h"

#include <stdlib.h>
#include <string.h>

const struct path_total empty_path_total;

void totals_deinit(struct totals *totals)
{
    free(totals->items);
    map_deinit(&totals->by_path);
    *totals = (struct totals){0};
}

struct path_total *totals_at(struct totals *totals, uint64_t path, uint64_t parent, uint64_t frame)
{
    uint32_t index = map_intern(&totals->by_path, path, totals->count);
    if (index == totals->count)
        APPEND(totals, (struct path_total){.path = path, .parent = parent, .frame = frame});
    return &totals->items[index];
}

const struct path_total *totals_find(const struct totals *totals, uint64_t path)
{
    uint32_t index = map_find(&totals->by_path, path);
    return index == MAP_ABSENT ? &empty_path_total : &totals->items[index];
}

bool path_totals_agree(const struct path_total *one, const struct path_total *other)
{
    return memcmp(one->values, other->values, sizeof(one->values)) == 0;
}

static bool is_within(const struct totals *part, const struct totals *whole)
{
    for (uint32_t i = 0; i < part->count; i++)
        if (!path_totals_agree(&part->items[i], totals_find(whole, part->items[i].path)))
            return false;
    return true;
}

bool totals_agree(const struct totals *one, const struct totals *other)
{
    return is_within(one, other) && is_within(other, one) &&
           memcmp(one->run_values, other->run_values, sizeof(one->run_values)) == 0;
}

static struct path_total *total_of_row(struct totals *totals, const struct row *row)
{
    uint64_t path, parent, frame;
    bool is_sound = parse_id(row_tag(row, "path"), &path) && parse_id(row_tag(row, "parent"), &parent) &&
                    parse_id(row_tag(row, "frame"), &frame) &&
                    (path == ROOT_PATH || path == path_hash(parent, frame));
    return is_sound ? totals_at(totals, path, parent, frame) : NULL;
}

/* The first column is the time. */
static bool add_cells(int64_t *values, size_t count, const struct row *row)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *cell = json_array_get(row->cells, i + 1);
        if ((!json_is_null(cell) && !json_is_integer(cell)) ||
            __builtin_add_overflow(values[i], json_integer_value(cell), &values[i]))
            return false;
    }
    return true;
}

static bool take_path_sums(void *totals, const struct row *row)
{
    struct path_total *total = total_of_row(totals, row);
    return total && add_cells(total->values, PATH_FIELD_COUNT, row);
}

static bool take_traits(void *totals, const struct row *row)
{
    struct path_total *total = total_of_row(totals, row);
    if (total)
        total->traits |= (uint64_t)row_integer(row, "distinct");
    return total != NULL;
}

static bool take_run_sums(void *context, const struct row *row)
{
    struct totals *totals = context;
    return add_cells(totals->run_values, RUN_FIELD_COUNT, row);
}

static const char *add_sum(struct arena *arena, const char *list, const char *prefix, const char *field)
{
    return arena_join(arena, list, ", ", arena_print(arena, "sum(\"%s%s\")", prefix, field));
}

bool totals_add_stored(struct totals *totals, struct influx *influx, const char *prefix,
                       const char *condition, struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    const char *path_sums = NULL, *run_sums = NULL;
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++)
        path_sums = add_sum(&arena, path_sums, prefix, path_fields[i].name);
    for (size_t i = 0; i < RUN_FIELD_COUNT; i++)
        run_sums = add_sum(&arena, run_sums, prefix, run_fields[i].name);
    const char *of_paths = arena_print(
        &arena, "FROM " PATHS_MEASUREMENT " WHERE %s GROUP BY \"path\", \"parent\", \"frame\"", condition);
    /* Every point has traits. Asked for second, they bring the ancestors of all paths that have sums, even
     * while a push is under way. */
    return influx_query(influx, take_path_sums, totals, error, "SELECT %s %s", path_sums, of_paths) &&
           influx_query(influx, take_traits, totals, error, "SELECT distinct(traits) %s", of_paths) &&
           influx_query(influx, take_run_sums, totals, error,
                        "SELECT %s FROM " LEDGER_MEASUREMENT " WHERE %s", run_sums, condition);
}
