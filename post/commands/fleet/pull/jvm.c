/* The layout of Etsy's statsd-jvm-profiler: a measurement "cpu.trace.LEAF. ... .ROOT" for each stack, whose
 * field `value` has the samples since its previous point. */
#include "post/commands/fleet/pull/selection.h"
#include "post/read/import/importer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "cpu.trace."
#define SOURCE "/^cpu\\.trace\\./"

struct stacks {
    const struct pull *pull;
    struct importer importer; /* has no run until the first stack */
};

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* "pkg-Class-method-12". Java gives a native method the line -2 and an unknown one -1, and early versions of
 * the profiler wrote none. */
static uint32_t intern_frame(struct stacks *stacks, char *name)
{
    unsigned long line = 0;
    char *dash = strrchr(name, '-');
    if (dash && dash > name && is_number(dash + 1)) {
        bool is_negative = dash - 1 > name && dash[-1] == '-';
        line = is_negative ? 0 : strtoul(dash + 1, NULL, 10);
        dash[-is_negative] = '\0';
    }
    for (dash = name; (dash = strchr(dash, '-'));)
        *dash = '.';
    uint32_t function = importer_function(&stacks->importer, &(struct frame){.name = name});
    return importer_function_at(&stacks->importer, function, line <= UINT32_MAX ? (uint32_t)line : 0);
}

static void begin_run(struct stacks *stacks)
{
    /* The saved trace keeps every line, and a report without --lines joins them. */
    static const struct read_options options = {.lines = true};
    importer_init(&stacks->importer, &options, stacks->pull->profile, stacks->pull->label, jvm_reader.name);
    stacks->importer.run->unit.name = "samples";
}

/* Some versions of the Java client send every number as a float. */
static bool read_count(const json_t *cell, uint64_t *count)
{
    double real = json_number_value(cell);
    if (!json_is_number(cell) || real < 0 || real >= 0x1p63)
        return false;
    *count = json_is_integer(cell) ? (uint64_t)json_integer_value(cell) : (uint64_t)llround(real);
    return true;
}

static bool take_stack(void *context, const struct row *row)
{
    struct stacks *stacks = context;
    uint64_t count;
    if (!starts_with(row->measurement, PREFIX) || !read_count(row_cell(row, "sum"), &count))
        return false;
    /* "cpu.trace.N" tells the least or the greatest depth of the stacks. */
    if (count == 0 || is_number(row->measurement + strlen(PREFIX)))
        return true;
    if (!stacks->importer.run)
        begin_run(stacks);
    struct tree *tree = &importer_unknown_thread(&stacks->importer)->tree;
    uint32_t node = ROOT_NODE;
    SCOPED_FREE char *names = allocate_text("%s", row->measurement + strlen("cpu.trace"));
    for (char *dot; (dot = strrchr(names, '.')); *dot = '\0')
        if (dot[1])
            node = tree_child(tree, node, intern_frame(stacks, dot + 1));
    record_samples(&tree->nodes[node].measures, count);
    return true;
}

static bool read_stacks(const struct pull *pull)
{
    struct stacks stacks = {.pull = pull};
    bool succeeded = influx_query(pull->influx, take_stack, &stacks, pull->error,
                                  "SELECT sum(\"value\") FROM " SOURCE " WHERE %s", pull->condition);
    importer_deinit(&stacks.importer);
    return succeeded;
}

const struct layout_reader jvm_reader = {"statsd-jvm-profiler", SOURCE, "value", false, read_stacks};
