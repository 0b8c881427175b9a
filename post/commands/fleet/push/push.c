#include "post/commands/fleet/push/push.h"

#include "post/commands/fleet/push/files.h"
#include "post/commands/fleet/support/console.h"
#include "post/commands/fleet/support/times.h"
#include "post/commands/progress.h"

#include <sys/resource.h>

/* A trace that is just being created cannot be read yet. */
enum { READS_BEFORE_COMPLAINT = 2, STARTS_MAX = 3 };

struct pusher {
    struct influx *influx;
    const struct push_settings *settings;
    struct trace_sources sources;
    uint64_t start_unix_ns;
    bool is_last_round;
    bool has_warned_of_server;
    size_t outcomes[PUSH_OUTCOME_COUNT]; /* of the files that have ended, and in the last round of all */
    size_t unsent;                       /* files and paths that were given up */
};

static bool make_database(struct influx *influx, struct error *error)
{
    const char *name = influx->settings->database;
    if (influx_create_database(influx, error)) {
        say("created the database %s", name);
        return true;
    }
    if (influx->failure == INFLUX_UNAVAILABLE)
        return false;
    influx->failure = INFLUX_DENIED;
    return fail(error, "Check --db, or have an administrator create it.",
                "there is no database %s, and it cannot be created: %s", name, error->cause);
}

static bool push_reading(struct pusher *pusher, struct trace_source *source, struct reading *reading,
                         enum push_outcome *outcome, struct error *error)
{
    struct influx *influx = pusher->influx;
    /* An earlier run's file is ours to send if it was begun, or if it came and went between two rounds. */
    bool only_if_begun = source->is_old && reading->run->start_unix_ns < pusher->start_unix_ns;
    for (unsigned starts = 1; !push_process(influx, reading, &source->cache, only_if_begun, outcome, error);
         starts++) {
        bool may_pass =
            influx->failure == INFLUX_NO_DATABASE ? make_database(influx, error) : influx->was_cut;
        if (!may_pass || starts == STARTS_MAX)
            return false;
    }
    if (influx->may_keep_old_values && !pusher->has_warned_of_server) {
        say("warning: this server may keep the old value of a point that is overwritten, as InfluxDB 3 does. "
            "Sums are exact only if pushes with the same tags never run at once, and pull may call a "
            "finished "
            "push unfinished");
        pusher->has_warned_of_server = true;
    }
    return true;
}

static bool push_runs(struct pusher *pusher, struct trace_source *source, struct profile *profile,
                      struct error *error)
{
    bool is_running = false;
    enum push_outcome outcome = PUSH_UNKNOWN;
    for (struct run *run = profile->runs; run; run = run->next) {
        struct reading reading;
        bool is_fit = reading_init(&reading, profile, run, &pusher->settings->tags, error);
        bool succeeded = is_fit && push_reading(pusher, source, &reading, &outcome, error);
        int64_t process = reading.process;
        reading_deinit(&reading);
        if (!is_fit)
            pusher->influx->failure = INFLUX_HOPELESS;
        if (!succeeded)
            return false;
        is_running |= run->ending == RUN_STILL_RUNNING;
        if ((!is_running || pusher->is_last_round) && process != source->counted_process) {
            pusher->outcomes[outcome]++;
            source->counted_process = process;
        }
    }
    if (outcome == PUSH_SENT && (!source->has_warned || !is_running))
        for (uint32_t i = 0; i < profile->notice_count; i++)
            if (profile->notices[i].kind == NOTICE_WARNING)
                say("warning: %s", profile->notices[i].text);
    source->has_warned = true;
    if (!is_running)
        trace_source_settle(source);
    return true;
}

static void give_up(struct pusher *pusher, struct trace_source *source, const struct error *error)
{
    say_error(error);
    trace_source_settle(source);
    pusher->unsent++;
}

/* It is tried again, since its program may write it only at exit. */
static void fail_to_read(struct pusher *pusher, struct trace_source *source, const struct error *error)
{
    if (source->is_old)
        trace_source_settle(source);
    else if (pusher->is_last_round)
        give_up(pusher, source, error);
    else if (++source->failed_reads == READS_BEFORE_COMPLAINT)
        say_error(error);
    if (!source->is_listed)
        trace_source_settle(source);
}

/* Returns false if the server will take no other file either. */
static bool push_source(struct pusher *pusher, struct trace_source *source, struct error *error)
{
    struct profile profile;
    profile_init(&profile);
    bool is_read = trace_source_read(&pusher->sources, source, &profile, error);
    bool is_sent = is_read && push_runs(pusher, source, &profile, error);
    profile_deinit(&profile);
    if (!is_read)
        fail_to_read(pusher, source, error);
    if (!is_read || is_sent)
        return true;

    enum influx_failure failure = pusher->influx->failure;
    if (failure == INFLUX_UNAVAILABLE || failure == INFLUX_DENIED)
        return false;
    if (!starts_with(error->cause, source->path))
        fail(error, error->remedy, "%s: %s", source->path, error->cause);
    if (failure == INFLUX_HOPELESS || pusher->is_last_round)
        give_up(pusher, source, error);
    else if (!source->is_refused)
        say_error(error);
    source->is_refused = true;
    return true;
}

static bool push_round(struct pusher *pusher, bool is_first, struct error *error)
{
    const struct push_settings *settings = pusher->settings;
    size_t missing = trace_sources_scan(&pusher->sources, settings->paths, settings->path_count,
                                        settings->period_ns, is_first);
    if (!settings->period_ns)
        pusher->unsent += missing;
    else if (missing && is_first)
        say("waiting for traces there");
    for (struct trace_source *source = pusher->sources.first; source; source = source->next) {
        if (source->is_settled)
            continue;
        if (!settings->period_ns)
            progress_show("pushing %s", source->path);
        if (!push_source(pusher, source, error))
            return false;
    }
    return true;
}

/* Settings that never worked end it. Later on, what is held open is worth waiting for. */
static bool push_until_stopped(struct pusher *pusher, struct error *error)
{
    catch_stop_signals();
    int64_t period = pusher->settings->period_ns;
    unsigned failures = 0;
    for (bool is_first = true; !stop_is_requested(); is_first = false) {
        int64_t start = monotonic_ns();
        if (push_round(pusher, is_first, error)) {
            if (failures > 0)
                say("the server answers again, and has what was held back");
            failures = 0;
        } else if (pusher->influx->failure == INFLUX_DENIED && !pusher->influx->has_answered) {
            return false;
        } else if (failures++ == 0) {
            say_error(error);
            say("nothing is lost: it is sent when the server takes it");
        }
        int64_t delay = failures ? back_off_ns(failures - 1) : 0;
        sleep_until(delay > period ? monotonic_ns() + delay : start + period);
    }
    return true;
}

static void sum_up(const struct pusher *pusher)
{
    const size_t *counts = pusher->outcomes;
    SCOPED(arena_deinit) struct arena arena = {0};
    const char *text = arena_print(&arena, "pushed %s trace%s", format_count(counts[PUSH_SENT]).text,
                                   plural(counts[PUSH_SENT]));
    if (counts[PUSH_PRESENT])
        text = arena_print(&arena, "%s; the server had %s already", text,
                           format_count(counts[PUSH_PRESENT]).text);
    if (counts[PUSH_OUTDATED])
        text = arena_print(&arena, "%s; it has a later state of %s", text,
                           format_count(counts[PUSH_OUTDATED]).text);
    say("%s", text);
}

static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bool push_traces(struct influx *influx, const struct push_settings *settings, struct error *error)
{
    struct pusher pusher = {.influx = influx, .settings = settings, .start_unix_ns = (uint64_t)unix_ns()};
    allow_many_files();
    bool succeeded = !settings->period_ns || push_until_stopped(&pusher, error);
    pusher.is_last_round = true;
    succeeded = succeeded && push_round(&pusher, !settings->period_ns, error);
    trace_sources_deinit(&pusher.sources);
    if (!succeeded)
        return false;
    sum_up(&pusher);
    return pusher.unsent == 0 || fail(error, NULL, "%s trace%s could not be pushed",
                                      format_count(pusher.unsent).text, plural(pusher.unsent));
}
