#include "post/commands/fleet/push/process.h"

#include "post/commands/fleet/push/ledger.h"
#include "post/commands/fleet/support/times.h"

#include <inttypes.h>

/* Old points expire while their process lives on, and what they held must not be sent again. This is half of
 * the shortest retention that InfluxDB allows. */
#define CHECKPOINT_PERIOD_NS (1800 * NS_PER_SECOND)

enum { CORRECTIONS_MAX = 3 };

struct push {
    struct sender sender;
    struct reading *reading; /* the sender's */
    struct sent_cache *cache;
    struct ledger ledger;
};

void sent_cache_deinit(struct sent_cache *cache)
{
    totals_deinit(&cache->sent);
    *cache = (struct sent_cache){0};
}

/* Reads the ledger, and drops the cache if that has other entries than it expects. */
static bool look_back(struct push *push)
{
    struct sent_cache *cache = push->cache;
    if (cache->process != push->reading->process)
        sent_cache_deinit(cache);
    if (cache->is_valid) {
        if (!ledger_read(&push->ledger, &push->sender, cache->previous_time))
            return false;
        cache->is_valid = push->ledger.count == (cache->previous_time ? 2U : 1U) &&
                          push->ledger.latest.time == cache->latest_time && push->ledger.open_count == 0;
    }
    return cache->is_valid || ledger_read(&push->ledger, &push->sender, 0);
}

/* Asks for the sums of the process's points before a time. */
static bool load_sent(struct push *push, int64_t end)
{
    struct totals *sent = &push->cache->sent;
    struct arena *arena = &push->reading->arena;
    const char *is_own = push->reading->is_own;
    int64_t checkpoint = push->ledger.latest.checkpoint;
    totals_deinit(sent);
    const char *at = arena_print(arena, "%s AND time = %" PRId64, is_own, checkpoint);
    const char *after =
        arena_print(arena, "%s AND time > %" PRId64 " AND time < %" PRId64, is_own, checkpoint, end);
    return (!checkpoint ||
            totals_add_stored(sent, push->sender.influx, CHECKPOINT_PREFIX, at, push->sender.error)) &&
           totals_add_stored(sent, push->sender.influx, "", after, push->sender.error);
}

/* A copy of a running program's trace passes for that of a killed one. */
static bool is_outdated(const struct push *push)
{
    const struct entry *latest = &push->ledger.latest;
    const struct run *run = push->reading->run;
    if (run->ending != RUN_SNAPSHOT && !run_may_have_died(run))
        return false;
    return latest->has_exited || push->reading->progress < latest->progress ||
           (run->ending == RUN_SNAPSHOT && (int64_t)run->duration_ns < latest->age_ns &&
            push->reading->progress == latest->progress);
}

static bool lacks_a_module(const struct run *run)
{
    for (size_t i = 0; i < run->module_count; i++)
        if (run->modules[i].problem)
            return true;
    return false;
}

/* A finished trace reads differently once its program is rebuilt, and no better. */
static bool is_present(const struct push *push)
{
    const struct entry *latest = &push->ledger.latest;
    const struct reading *reading = push->reading;
    bool is_same_end = !reading_is_interim(reading) && latest->progress == reading->progress &&
                       latest->age_ns == (int64_t)reading->run->duration_ns;
    return push->ledger.count > 0 && push->ledger.open_count == 0 &&
           (latest->digest == reading->digest || (is_same_end && lacks_a_module(reading->run)));
}

static bool checkpoint_is_due(const struct push *push)
{
    int64_t last = push->ledger.latest.checkpoint;
    return reading_is_interim(push->reading) &&
           push->reading->time - (last ? last : (int64_t)push->reading->run->start_unix_ns) >=
               CHECKPOINT_PERIOD_NS;
}

static bool is_first_push(const struct push *push)
{
    return push->ledger.count == 1 && !push->ledger.latest.checkpoint;
}

/* An open entry of the very same reading is taken up again, which rewrites its points with the same values.
 * So two pushers of one finished trace need not know of each other. */
static bool send(struct push *push, bool knows_sent)
{
    struct ledger *ledger = &push->ledger;
    bool resumes = ledger->latest.is_open && ledger->latest.digest == push->reading->digest;
    if (!resumes && !ledger_open(ledger, &push->sender))
        return false;
    if (is_first_push(push))
        totals_deinit(&push->cache->sent);
    else if (!knows_sent && !load_sent(push, ledger->latest.time))
        return false;
    return send_growth(&push->sender, &push->cache->sent, push->ledger.latest.time);
}

/* Reads the ledger again after a write. A pusher that has come by with a later reading may have missed our
 * points, and only it can take them back. So our entry is left open, which makes its next push check. */
static bool look_again(struct push *push, int64_t since, enum push_outcome *outcome)
{
    struct entry own = push->ledger.latest;
    if (!ledger_read(&push->ledger, &push->sender, since))
        return false;
    if (push->ledger.latest.time <= own.time || push->ledger.latest.digest == own.digest)
        return true;
    *outcome = PUSH_OUTDATED;
    return ledger_reopen(&push->sender, own.time);
}

/* Another pusher, or a write that arrived after its sender had given up, may have added to the sums. */
static bool check_and_correct(struct push *push, enum push_outcome *outcome)
{
    for (unsigned corrections = 0; *outcome == PUSH_SENT && !is_first_push(push); corrections++) {
        if (!load_sent(push, push->ledger.latest.time + 1))
            return false;
        if (totals_agree(&push->cache->sent, &push->reading->totals))
            break;
        if (corrections == CORRECTIONS_MAX) {
            push->sender.influx->failure = INFLUX_REFUSED;
            return fail(push->sender.error, "Let only one iflame-fleet push it, and push it again.",
                        "%s: the server's sums keep differing from the trace's", push->reading->run->input);
        }
        if (!ledger_open(&push->ledger, &push->sender) ||
            !send_growth(&push->sender, &push->cache->sent, push->ledger.latest.time) ||
            !look_again(push, 0, outcome))
            return false;
    }
    return true;
}

static bool finish(struct push *push, bool takes_checkpoint)
{
    struct sent_cache *cache = push->cache;
    struct entry *latest = &push->ledger.latest;
    if (takes_checkpoint && latest->is_open) {
        if (!send_checkpoint(&push->sender, latest->time))
            return false;
        latest->checkpoint = latest->time;
    }
    if (!ledger_close(&push->ledger, &push->sender))
        return false;
    totals_deinit(&cache->sent);
    cache->sent = push->reading->totals;
    push->reading->totals = (struct totals){0};
    cache->latest_time = latest->time;
    cache->is_valid = true;
    return true;
}

/* An entry that an earlier push left open may be one that the server will never show as closed. */
static bool check_closing(struct push *push)
{
    int64_t time = push->ledger.latest.time;
    if (!ledger_read(&push->ledger, &push->sender, time))
        return false;
    if (push->ledger.latest.time == time && push->ledger.latest.is_open)
        push->sender.influx->may_keep_old_values = true;
    return true;
}

static bool update(struct push *push, enum push_outcome *outcome)
{
    struct sent_cache *cache = push->cache;
    bool knows_sent = cache->is_valid;
    bool was_open = push->ledger.open_count > 0;
    bool takes_checkpoint = checkpoint_is_due(push);
    bool checks = takes_checkpoint || push->reading->run->ending != RUN_STILL_RUNNING;
    cache->process = push->reading->process;
    cache->is_valid = false;
    cache->previous_time = push->ledger.latest.time;
    return send(push, knows_sent) && look_again(push, knows_sent ? cache->previous_time : 0, outcome) &&
           (!checks || check_and_correct(push, outcome)) &&
           (*outcome != PUSH_SENT || (finish(push, takes_checkpoint) && (!was_open || check_closing(push))));
}

bool push_process(struct influx *influx, struct reading *reading, struct sent_cache *cache,
                  bool only_if_begun, enum push_outcome *outcome, struct error *error)
{
    struct push push = {.sender = {influx, reading, error}, .reading = reading, .cache = cache};
    bool succeeded = look_back(&push);
    if (only_if_begun && push.ledger.count == 0)
        *outcome = PUSH_UNKNOWN;
    else if (is_outdated(&push))
        *outcome = PUSH_OUTDATED;
    else /* Earlier pushes of our own may have crossed those that the ledger ends with. */
        *outcome = !cache->process && is_present(&push) ? PUSH_PRESENT : PUSH_SENT;
    succeeded = succeeded && (*outcome != PUSH_SENT || update(&push, outcome));
    ledger_deinit(&push.ledger);
    return succeeded;
}
