#include "post/model/weight.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DECIMALS_MAX = 18 };

const char *const weight_unit_names[] = {
    [UNIT_NANOSECONDS] = "ns", [UNIT_COUNT] = "count", [UNIT_BYTES] = "bytes"};

const struct weight weights[WEIGHT_COUNT] = {
    [WEIGHT_TIME] = {"time", "time", NULL, METRIC_SELF_NS, UNIT_NANOSECONDS, 0},
    [WEIGHT_CALLS] = {"calls", "calls", "call", METRIC_CALLS, UNIT_COUNT, 0},
    [WEIGHT_CPU] = {"cpu", "running time", NULL, METRIC_CPU_NS, UNIT_NANOSECONDS, 0},
    [WEIGHT_BLOCKED] = {"blocked", "blocked time", NULL, METRIC_BLOCKED_NS, UNIT_NANOSECONDS, 0},
    [WEIGHT_PREEMPTED] = {"preempted", "preempted time", NULL, METRIC_PREEMPTED_NS, UNIT_NANOSECONDS, 0},
    [WEIGHT_SAMPLES] = {"samples", "samples", "sample", METRIC_SAMPLES, UNIT_COUNT, 0},
    [WEIGHT_ALLOC_BYTES] = {"alloc-bytes", "allocated memory", NULL, METRIC_ALLOC_BYTES, UNIT_BYTES, 0},
    [WEIGHT_ALLOC_COUNT] = {"alloc-count", "allocations", "allocation", METRIC_ALLOC_COUNT, UNIT_COUNT, 0},
    [WEIGHT_LEAKED_BYTES] = {"leaked-bytes", "memory not freed", NULL, METRIC_LEAKED_BYTES, UNIT_BYTES, 0},
    [WEIGHT_PEAK_BYTES] = {"peak-bytes", "memory at the peak", NULL, METRIC_PEAK_BYTES, UNIT_BYTES, 0},
    [WEIGHT_CONTENTION] = {"contention", "contention", NULL, METRIC_CONTENTION_NS, UNIT_NANOSECONDS, 0},
    [WEIGHT_AMOUNT] = {"amount", "units", "unit", METRIC_AMOUNT, UNIT_COUNT, 0},
};

static const struct unit *first_unit(const struct run *run)
{
    while (run && !run->unit.name)
        run = run->next;
    return run ? &run->unit : NULL;
}

struct weight amount_weight(const struct profile *profile)
{
    const struct unit *unit = first_unit(profile->times.runs);
    if (!unit)
        unit = first_unit(profile->runs);
    if (!unit)
        return weights[WEIGHT_AMOUNT];
    bool is_samples = strcmp(unit->name, weights[WEIGHT_SAMPLES].name) == 0;
    return (struct weight){
        .name = unit->name,
        .metric = METRIC_AMOUNT,
        .meaning = unit->name,
        .unit = unit->is_bytes ? UNIT_BYTES : UNIT_COUNT,
        .singular = is_samples ? weights[WEIGHT_SAMPLES].singular : NULL,
        .decimals = unit->decimals,
    };
}

uint64_t weight_divisor(const struct weight *weight)
{
    return power_of_ten((uint32_t)least_number(weight->decimals, DECIMALS_MAX));
}

/* Appends the digits of `value / divisor` that follow the point, up to the last that is not 0. */
static struct number with_fraction(struct number number, uint64_t value, uint64_t divisor)
{
    size_t length = strlen(number.text);
    if (value % divisor)
        number.text[length++] = '.';
    for (value %= divisor; value && length + 1 < sizeof(number.text); value %= divisor) {
        divisor /= 10;
        number.text[length++] = (char)('0' + value / divisor);
    }
    number.text[length] = '\0';
    return number;
}

struct number format_weight_exactly(const struct weight *weight, uint64_t value)
{
    uint64_t divisor = weight_divisor(weight);
    return with_fraction(print_number("%" PRIu64, value / divisor), value, divisor);
}

/* Whole digits are never rounded away, and a fraction is kept to three significant digits or two places. */
static struct number format_real_count(double count)
{
    uint64_t divisor = count == floor(count) ? 1 : 100;
    while (divisor > 1 && divisor < UINT64_MAX / 100 && count * (double)divisor < 100)
        divisor *= 10;
    uint64_t value = scale_number(1, count * (double)divisor);
    return with_fraction(format_count(value / divisor), value, divisor);
}

struct number format_weight(const struct weight *weight, double value)
{
    value /= (double)weight_divisor(weight);
    if (weight->unit == UNIT_NANOSECONDS)
        return format_duration(value);
    return weight->unit == UNIT_BYTES ? format_real_size(value) : format_real_count(value);
}

const char *describe_weight(struct arena *arena, const struct weight *weight, uint64_t value)
{
    struct number number = format_weight(weight, (double)value);
    if (weight->unit == UNIT_BYTES && strcmp(weight->meaning, weight_unit_names[UNIT_BYTES]) == 0)
        return arena_print(arena, "%s", number.text);
    if (weight->unit != UNIT_COUNT)
        return arena_print(arena, "%s of %s", number.text, weight->meaning);
    bool is_one = value == weight_divisor(weight) && weight->singular;
    return arena_print(arena, "%s %s", number.text, is_one ? weight->singular : weight->meaning);
}
