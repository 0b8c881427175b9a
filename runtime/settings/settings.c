#include "runtime/settings/settings.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"
#include "runtime/system/warn.h"

#include <fcntl.h>
#include <unistd.h>

#define SMALLEST_BUDGET (UINT64_C(64) << 10)
/* A trace_ref reaches 32 GiB, and function records may go past the budget. */
#define LARGEST_BUDGET (UINT64_C(16) << 30)

#define USUAL_TIMELINE (UINT64_C(256) << 10)

/* The usual rate is a prime, so as not to fall in step with the program. */
enum { USUAL_SAMPLE_HZ = 997, HIGHEST_SAMPLE_HZ = 20000 };

struct settings iflame_settings;
/* Its samples would be of its own code. */
static bool under_valgrind;

static bool parse_choice(const char *value, const char *const *words, uint32_t *choice)
{
    for (uint32_t i = 0; words[i]; i++) {
        if (iflame_equal(value, words[i])) {
            *choice = i;
            return true;
        }
    }
    return false;
}

static bool parse_timing(const char *value)
{
    return parse_choice(value, (const char *const[]){"auto", "all", "off", NULL}, &iflame_settings.timing);
}

static bool parse_clock(const char *value)
{
    return parse_choice(value, (const char *const[]){"monotonic", "auto", NULL}, &iflame_settings.clock);
}

static bool parse_start(const char *value)
{
    return parse_choice(value, (const char *const[]){"on", "paused", NULL}, &iflame_settings.starts_paused);
}

static bool parse_threads(const char *value)
{
    struct text patterns = TEXT_IN(iflame_settings.threads);
    if (!iflame_equal(value, "all"))
        iflame_append(&patterns, value);
    return !patterns.overflowed;
}

static bool parse_tags(const char *value)
{
    if (iflame_equal(value, "none"))
        return true;
    bool has_key = false, has_equals = false;
    for (const char *at = value; *at; at++) {
        if (!has_equals && *at == (has_key ? ',' : '='))
            return false;
        has_equals = *at != ',' && (has_equals || *at == '=');
        has_key = *at != ',' && (has_key || *at != ' ');
    }
    if (has_key != has_equals || iflame_length(value) >= sizeof iflame_settings.tags)
        return false;
    iflame_copy(iflame_settings.tags, value, iflame_length(value) + 1);
    return true;
}

static bool parse_live(const char *value)
{
    return parse_choice(value, (const char *const[]){"off", "on", NULL}, &iflame_settings.live);
}

static bool parse_alloc(const char *value)
{
    return parse_choice(value, (const char *const[]){"off", "on", NULL},
                        &iflame_settings.records_allocations);
}

static bool parse_sample(const char *value)
{
    uint64_t hz = 0;
    if (iflame_equal(value, "auto")) {
        bool only_counts = iflame_settings.timing == TRACE_TIMING_OFF && !iflame_settings.without_hooks;
        hz = only_counts || under_valgrind ? 0 : USUAL_SAMPLE_HZ;
    } else if (!iflame_equal(value, "off")) {
        const char *unit = iflame_parse_number(value, &hz);
        if (!unit || (*unit && !iflame_equal(unit, "Hz")) || hz > HIGHEST_SAMPLE_HZ)
            return false;
    }
    iflame_settings.sample_hz = (uint32_t)hz;
    return true;
}

static bool parse_sampler(const char *value)
{
    return parse_choice(value, (const char *const[]){"auto", "perf", "timer", NULL},
                        &iflame_settings.sampler);
}

static bool parse_unwind(const char *value)
{
    if (iflame_equal(value, "auto"))
        value = iflame_settings.without_hooks ? "dwarf" : "off";
    return parse_choice(value, (const char *const[]){"off", "fp", "dwarf", NULL}, &iflame_settings.unwind);
}

static bool parse_size(const char *value, uint64_t *bytes)
{
    uint64_t size;
    const char *unit = iflame_parse_number(value, &size);
    if (!unit || size == 0)
        return false;
    unsigned shift = 0;
    for (unsigned i = 0; i < 3; i++)
        if (*unit == "KMG"[i] || *unit == "kmg"[i])
            shift = 10 * (i + 1);
    unit += shift > 0;
    if (*unit && !iflame_equal(unit, "B") && !(shift && iflame_equal(unit, "iB")))
        return false;
    *bytes = size > LARGEST_BUDGET >> shift ? LARGEST_BUDGET : size << shift;
    return true;
}

static bool parse_timeline(const char *value)
{
    uint64_t size = 0;
    if (iflame_equal(value, "auto"))
        size = USUAL_TIMELINE;
    else if (iflame_equal(value, "all"))
        size = LARGEST_BUDGET;
    else if (!iflame_equal(value, "off") && !iflame_equal(value, "0") && !parse_size(value, &size))
        return false;
    iflame_settings.timeline_size = size;
    iflame_settings.timeline_beyond_budget = size && !iflame_equal(value, "auto");
    return true;
}

static bool parse_budget(const char *value)
{
    uint64_t size;
    if (!parse_size(value, &size))
        return false;
    iflame_settings.budget = size < SMALLEST_BUDGET ? SMALLEST_BUDGET : size;
    return true;
}

static bool parse_output(const char *value)
{
    if (iflame_length(value) >= sizeof iflame_settings.output)
        return false;
    for (const char *at = value; *at; at++) {
        if (*at != '%')
            continue;
        at++;
        if (*at != 'p' && *at != 'h' && *at != 'e' && *at != 'r' && *at != '%')
            return false;
    }
    struct text output = TEXT_IN(iflame_settings.output);
    if (!iflame_equal(value, "none") && !iflame_equal(value, "/dev/null"))
        iflame_append(&output, value);
    return true;
}

static const struct variable {
    const char *name;
    bool (*parse)(const char *value);
    const char *expected;
    const char *fallback;
} variables[] = {
    {"IFLAME_OUTPUT", parse_output, "a path, in which % is followed by p, h, e, r or %", DEFAULT_OUTPUT},
    {"IFLAME_TIMING", parse_timing, "auto, all or off", "auto"},
    {"IFLAME_SAMPLE", parse_sample, "auto, off or a rate of up to 20000 Hz", "auto"},
    {"IFLAME_SAMPLER", parse_sampler, "auto, perf or timer", "auto"},
    {"IFLAME_UNWIND", parse_unwind, "auto, off, fp or dwarf", "auto"},
    {"IFLAME_START", parse_start, "on or paused", "on"},
    {"IFLAME_THREADS", parse_threads, "a list of patterns of under 1024 bytes", "all"},
    {"IFLAME_TAGS", parse_tags, "a list of KEY=VALUE, with commas, of under 2048 bytes", "none"},
    {"IFLAME_ALLOC", parse_alloc, "off or on", "off"},
    {"IFLAME_CLOCK", parse_clock, "auto or monotonic", "auto"},
    {"IFLAME_LIVE", parse_live, "on or off", "on"},
    {"IFLAME_MAX_SIZE", parse_budget, "a size such as 500K, 64M or 2G", "256M"},
    {"IFLAME_TIMELINE", parse_timeline, "auto, all, off or a size such as 64M", "auto"},
};

/* The program may change folder before it forks, or before the trace has to grow. */
static void read_folder(void)
{
    char *folder = iflame_settings.folder;
    long size = SYSCALL(getcwd, folder, sizeof iflame_settings.folder - 1);
    if (size <= 1 || folder[0] != '/' || SYSCALL(faccessat, AT_FDCWD, folder, X_OK))
        folder[0] = '\0';
    else if (size > 2)
        iflame_copy(folder + size - 1, "/", 2);
}

static void read_arguments(int argc, char **argv)
{
    static const char cut[] = "...";
    struct text all = iflame_text(iflame_settings.arguments, sizeof iflame_settings.arguments - sizeof cut);
    for (int i = 0; i < argc && argv[i]; i++)
        iflame_append_bytes(&all, argv[i], iflame_length(argv[i]) + 1);
    if (all.overflowed)
        iflame_copy(all.start + all.length, cut, sizeof cut);
    iflame_settings.arguments_size = all.length + (all.overflowed ? sizeof cut : 0);
}

void iflame_settings_read(int argc, char **argv, char **environment)
{
    for (const char *at = iflame_variable(environment, "LD_PRELOAD"); at && *at; at++)
        under_valgrind |= iflame_after(at, "/vgpreload_core") != NULL;
    for (size_t i = 0; i < sizeof variables / sizeof variables[0]; i++) {
        const struct variable *variable = &variables[i];
        const char *value = iflame_variable(environment, variable->name);
        if (value && variable->parse(value))
            continue;
        if (value)
            WARN(variable->name, "=", value, " is not ", variable->expected, "; using ", variable->fallback);
        variable->parse(variable->fallback);
    }
    iflame_job_read(&iflame_settings.job, environment);
    read_folder();
    read_arguments(argc, argv);
}
