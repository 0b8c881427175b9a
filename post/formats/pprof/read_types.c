/* Decides which of a pprof file's sample types are read, and as which metrics. */
#include "post/formats/pprof/reading.h"
#include "post/formats/pprof/vocabulary.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>

enum { TYPES_MAX = 256, DECIMALS_MAX = 18 };

#define NO_TYPE SIZE_MAX

static const char *type_name(struct pprof_file *file, size_t type)
{
    return pprof_string(file, ((const Pprof__SampleType *)file->types.items[type])->name_at);
}

static const char *type_unit(struct pprof_file *file, size_t type)
{
    return pprof_string(file, ((const Pprof__SampleType *)file->types.items[type])->unit_at);
}

static size_t find_type(struct pprof_file *file, const char *name)
{
    for (size_t i = 0; i < file->types.count; i++)
        if (strcmp(type_name(file, i), name) == 0)
            return i;
    return NO_TYPE;
}

static bool has_comment(struct pprof_file *file, const char *start)
{
    for (size_t i = 0; i < file->facts->n_comments_at; i++)
        if (starts_with(pprof_string(file, file->facts->comments_at[i]), start))
            return true;
    return false;
}

/* Returns 0 for a unit that is no time. */
static uint64_t nanoseconds_in(const char *unit)
{
    static const char *const names[][2] = {
        {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}, {"seconds", "s"}};
    uint64_t ns = 1;
    for (size_t i = 0; i < COUNT_OF(names); i++, ns *= 1000)
        if (strcmp(unit, names[i][0]) == 0 || strcmp(unit, names[i][1]) == 0)
            return ns;
    return 0;
}

static void read_as_amount(struct pprof_reading *reading, size_t type)
{
    struct pprof_file *file = reading->file;
    const char *name = type_name(file, type);
    const char *unit = type_unit(file, type);
    const char *fallback = *unit ? unit : "units";
    const char *exponent = after_prefix(unit, UNIT_FRACTION_PREFIX);
    unsigned long decimals = exponent ? strtoul(exponent, NULL, 10) : 0;
    const char *space = decimals ? strchr(unit, ' ') : NULL;
    reading->importer->run->unit = (struct unit){
        .name = arena_copy(&reading->importer->profile->arena, *name ? name : fallback),
        .is_bytes = strcmp(space ? space + 1 : unit, "bytes") == 0,
        .decimals = decimals <= DECIMALS_MAX ? (uint32_t)decimals : 0,
    };
    reading->sources[METRIC_AMOUNT] = (struct pprof_source){type, 1};
}

/* In a file that iflame wrote, every type is read. */
static void choose_own(struct pprof_reading *reading, size_t chosen)
{
    struct pprof_file *file = reading->file;
    for (size_t i = 0; i < file->types.count; i++) {
        enum metric metric = METRIC_AMOUNT;
        for (const struct metric_column *type = metric_names; type < metric_names + METRIC_NAME_COUNT; type++)
            if (type->name && strcmp(type->name, type_name(file, i)) == 0 &&
                strcmp(type->unit, type_unit(file, i)) == 0)
                metric = type->metric;
        /* Nothing tells a heap figure or a count of samples that is alone from an imported one. */
        if (metric == METRIC_AMOUNT || (file->types.count == 1 && metric > METRIC_PREEMPTED_NS))
            read_as_amount(reading, i);
        else
            reading->sources[metric] = (struct pprof_source){i, 1};
        if (i == chosen)
            reading->importer->run->default_metrics = 1U << metric;
    }
    /* Samples without waits were imported, and were then the amount as well. */
    const struct pprof_source *sources = reading->sources;
    if (sources[METRIC_SAMPLES].factor && sources[METRIC_SAMPLES].type == chosen &&
        !sources[METRIC_BLOCKED_NS].factor && !sources[METRIC_AMOUNT].factor) {
        read_as_amount(reading, chosen);
        reading->importer->run->default_metrics = 0;
    }
    reading->has_unknown_times = has_comment(file, UNKNOWN_TIMES_COMMENT);
    if (has_comment(file, ESTIMATED_TIMES_COMMENT))
        reading->marks = MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
}

/* Processor time is in a type of its own, or else is the number of samples times the period. */
static struct pprof_source find_processor_time(struct pprof_file *file, size_t samples)
{
    size_t type = find_type(file, "cpu");
    if (type != NO_TYPE)
        return (struct pprof_source){type, nanoseconds_in(type_unit(file, type))};
    const Pprof__SampleType *period = file->facts->period_type;
    if (!period || file->facts->period <= 0 || strcmp(pprof_string(file, period->name_at), "cpu") != 0)
        return (struct pprof_source){0};
    uint64_t unit_ns = nanoseconds_in(pprof_string(file, period->unit_at));
    return (struct pprof_source){samples, saturating_multiply((uint64_t)file->facts->period, unit_ns)};
}

/* The samples and the time of a processor profile are one event, so either brings the other along. */
static void choose_foreign(struct pprof_reading *reading, size_t chosen)
{
    struct pprof_file *file = reading->file;
    struct pprof_source *sources = reading->sources;
    size_t samples = find_type(file, "samples");
    sources[METRIC_SELF_NS] = (struct pprof_source){chosen, nanoseconds_in(type_unit(file, chosen))};
    if (!sources[METRIC_SELF_NS].factor)
        read_as_amount(reading, chosen);
    if (chosen == samples || chosen == find_type(file, "cpu")) {
        sources[METRIC_CPU_NS] = find_processor_time(file, samples);
        if (sources[METRIC_CPU_NS].factor)
            sources[METRIC_SELF_NS] = sources[METRIC_CPU_NS];
        if (samples != NO_TYPE)
            sources[METRIC_SAMPLES] = (struct pprof_source){samples, 1};
    }
    if (sources[METRIC_SELF_NS].factor)
        reading->marks = sources[METRIC_SAMPLES].factor ? SELF_MARKS | TOTAL_MARKS
                                                        : MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
}

static const char *list_types(struct pprof_file *file)
{
    const char *list = NULL;
    for (size_t i = 0; i < file->types.count; i++)
        list = arena_join(&file->arena, list, ", ", arena_print(&file->arena, "%.100s", type_name(file, i)));
    return list;
}

bool pprof_choose_types(struct pprof_reading *reading, struct error *error)
{
    struct pprof_file *file = reading->file;
    if (file->types.count > TYPES_MAX)
        return pprof_refuse_size(file, TYPES_MAX, "sample types", error);
    const char *event = reading->importer->options->event;
    size_t chosen = find_type(file, event ? event : pprof_string(file, file->facts->default_type_at));
    if (chosen == NO_TYPE && event)
        return importer_refuse_event(reading->importer, list_types(file), error);
    chosen = chosen == NO_TYPE ? 0 : chosen;

    reading->is_own = has_comment(file, PPROF_WRITER_COMMENT);
    (reading->is_own ? choose_own : choose_foreign)(reading, chosen);
    size_t events = file->types.count -
                    (reading->sources[METRIC_SAMPLES].factor && reading->sources[METRIC_CPU_NS].factor);
    if (!reading->is_own && !event && events > 1)
        profile_notice(reading->importer->profile, NOTICE_HINT,
                       "%s: this shows %s. --event chooses among: %s", file->path, type_name(file, chosen),
                       list_types(file));
    return true;
}
