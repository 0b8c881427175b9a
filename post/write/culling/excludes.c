/* --suggest-excludes: a file for --iflame-exclude-from that brings the overhead down to a target. */
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/culling/forecast.h"
#include "post/write/phrases.h"
#include "post/write/writer.h"

#include <math.h>

static const double default_max_slowdown = 1.1;

/* A forecast that just meets the target would miss it half the time, so it uses this much of the room. */
static const double usable_share = 0.8;

/* Where that is out of reach, names that together gain less than this are not worth their counts. */
static const double least_gain = 0.003;

enum { NAME_COLUMNS = 40 };

struct suggestion {
    double target;
    uint32_t count; /* of the candidates, from the first */
    struct prediction before, after;
};

static uint32_t fewest_to_reach(const struct forecast *forecast, double slowdown)
{
    uint32_t low = 0;
    for (uint32_t high = forecast->candidates->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (predict(forecast, middle).slowdown <= slowdown)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static struct suggestion suggest(const struct forecast *forecast, double target)
{
    double best = predict(forecast, forecast->candidates->count).slowdown;
    const struct prediction before = predict(forecast, 0);
    double aim = fmax(1 + (target - 1) * usable_share, best + least_gain);
    uint32_t count =
        before.slowdown <= target ? 0 : fewest_to_reach(forecast, best <= target ? fmin(aim, target) : aim);
    return (struct suggestion){target, count, before, predict(forecast, count)};
}

/* The reader of the file and whoever runs the command must both see it. */
static void warn(FILE *out, const struct write_options *options, const char *text)
{
    fprintf(out, "# Warning: %s\n", text);
    if (options->notices)
        profile_notice(options->notices, NOTICE_WARNING, "%s", text);
}

static const char *explain_miss(struct arena *arena, const struct forecast *forecast,
                                const struct suggestion *suggestion)
{
    double fixed = forecast->fixed_ns / forecast->plain_ns;
    const char *cause =
        fixed > suggestion->target
            ? arena_print(arena, "Start-up and sampling alone make it ~%.2f.", fixed)
            : "The rest is in calls that are rare, long, or of no function that can be excluded.";
    return arena_print(arena, "the target of %g times the plain build cannot be met; expect ~%.2f. %s",
                       suggestion->target, suggestion->after.slowdown, cause);
}

static void print_header(FILE *out, struct arena *arena, const struct forecast *forecast,
                         const struct suggestion *suggestion)
{
    const struct profile *profile = forecast->view->profile;
    fprintf(out, "# Exclusions for --iflame-exclude-from, from %s\n",
            text_escape(arena, describe_runs(arena, profile->runs), ""));
    fprintf(out, "# Plain:     ~%s of %s time, %s\n", format_duration(forecast->plain_ns).text,
            forecast->includes_waits ? "wall" : "running",
            forecast->is_plain_measured
                ? arena_print(arena, "from %s", text_escape(arena, profile->times.runs->input, ""))
                : "estimated; --times-from a build without hooks measures it");
    fprintf(out, "# Target:    %g times the plain build\n", suggestion->target);
    fprintf(out, "# Before:    ~%.2f times, with %s calls at ~%s each\n", suggestion->before.slowdown,
            format_count(suggestion->before.calls).text, format_duration(forecast->call_ns).text);
    fprintf(out, "# Predicted: ~%.2f times, with %s calls, after excluding %s name%s\n",
            suggestion->after.slowdown, format_count(suggestion->after.calls).text,
            format_count(suggestion->count).text, plural(suggestion->count));
}

/* The prediction is for a build that has these too. Only the modules that a run loaded leave their notes. */
static void print_earlier_exclusions(FILE *out, struct arena *arena, const struct run *runs,
                                     const struct write_options *options)
{
    SCOPED(map_deinit) struct map seen = {0};
    for (const struct run *run = runs; run; run = run->next) {
        for (size_t i = 0; i < run->build_note_count; i++) {
            const char *file = after_prefix(run->build_notes[i], "exclude-file=");
            const char *text = file ? file : after_prefix(run->build_notes[i], "exclude=");
            uint32_t next = (uint32_t)seen.count;
            if (!text || map_intern(&seen, hash_text(text, file != NULL), next) != next)
                continue;
            fputs(next ? ""
                       : "\n# Excluded already in the code that was loaded. Keep the earlier file for the "
                         "rest.\n",
                  out);
            if (fits_on_exclusion_line(arena, text))
                fprintf(out, "%s%s\n", file ? "file:" : "", text);
            else
                warn(out, options,
                     arena_print(arena, "keep the option --iflame-%s, which does not fit in this file",
                                 text_escape(arena, run->build_notes[i], "")));
        }
    }
}

static void print_names(FILE *out, const struct candidates *candidates, const struct suggestion *suggestion)
{
    if (suggestion->count)
        fputs("\n# Each name, and the calls that it removes\n", out);
    else if (suggestion->after.slowdown <= suggestion->target)
        fputs("\n# The build meets the target as it is.\n", out);
    for (uint32_t i = 0; i < suggestion->count; i++) {
        const struct candidate *item = &candidates->items[i];
        fprintf(out, "%-*s # %s calls, %s", NAME_COLUMNS, item->name, format_count(item->calls).text,
                format_share(item->calls, suggestion->before.calls).text);
        if (item->function_count > 1)
            fprintf(out, ", in %u functions", item->function_count);
        fputc('\n', out);
    }
}

static bool lacks_a_pass(const struct run *runs)
{
    for (const struct run *run = runs; run; run = run->next)
        if (run_has_called_hooks(run))
            return true;
    return false;
}

static void print_file(FILE *out, struct arena *arena, const struct forecast *forecast,
                       const struct write_options *options)
{
    const struct suggestion suggestion =
        suggest(forecast, options->max_slowdown > 0 ? options->max_slowdown : default_max_slowdown);
    print_header(out, arena, forecast, &suggestion);
    if (suggestion.after.slowdown > suggestion.target)
        warn(out, options, explain_miss(arena, forecast, &suggestion));
    if (forecast->has_few_samples)
        warn(out, options, "the prediction rests on few samples. Run the program for longer.");
    if (lacks_a_pass(forecast->view->profile->runs))
        warn(out, options,
             "only the compiler pass can apply these exclusions. Build with it and record again, as it needs "
             "far fewer.");
    print_earlier_exclusions(out, arena, forecast->view->profile->runs, options);
    print_names(out, forecast->candidates, &suggestion);
}

/* Fails for a view that lacks counts or the hooks' cost, or is only a part of its runs. */
bool write_excludes(FILE *out, const struct view *view, const struct write_options *options,
                    struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    const struct candidates candidates = find_candidates(&arena, view);
    struct forecast forecast;
    bool can_predict = forecast_init(&forecast, view, &candidates, error);
    if (can_predict)
        print_file(out, &arena, &forecast, options);
    return can_predict;
}
