#include "post/commands/fleet/push/process.h"

#include "post/commands/fleet/push/ledger.h"
#include "post/commands/fleet/push/points.h"
#include "post/commands/fleet/support/times.h"

#include <inttypes.h>

/* Old points expire while their process lives on, and what they held must not be sent again. This is half of
 * the shortest retention that InfluxDB allows. */
#define CHECKPOINT_PERIOD_NS (1800 * NS_PER_SECOND)

enum { CORRECTIONS_MAX = 3 };

struct push {
    struct influx *influx;
    struct reading *reading;
    struct memo *memo;
    struct ledger ledger;
    struct error *error;
};

void memo_deinit(struct memo *memo)
{
    totals_deinit(&memo->sent);
    *memo = (struct memo){0};
}

static bool read_ledger(struct push *push, int64_t since)
{
    return ledger_read(&push->ledger, push->influx, push->reading, since, push->error);
}

/* Reads the ledger, and drops the memo if that has other entries than it expects. */
static bool look_back(struct push *push)
{
    struct memo *memo = push->memo;
    if (memo->process != push->reading->process)
        memo_deinit(memo);
    if (memo->is_valid) {
        if (!read_ledger(push, memo->previous_time))
            return false;
        memo->is_valid = push->ledger.count == (memo->previous_time ? 2U : 1U) &&
                         push->ledger.latest.time == memo->latest_time && push->ledger.open_count == 0;
    }
    return memo->is_valid || read_ledger(push, 0);
}

/* Asks for the sums of the process's points before a time. */
static bool load_sent(struct push *push, int64_t end)
{
    struct totals *sent = &push->memo->sent;
    struct arena *arena = &push->reading->arena;
    const char *is_own = push->reading->is_own;
    int64_t checkpoint = push->ledger.latest.checkpoint;
    totals_deinit(sent);
    const char *at = arena_print(arena, "%s AND time = %" PRId64, is_own, checkpoint);
    const char *after =
        arena_print(arena, "%s AND time > %" PRId64 " AND time < %" PRId64, is_own, checkpoint, end);
    return (!checkpoint || totals_add_stored(sent, push->influx, CHECKPOINT_PREFIX, at, push->error)) &&
           totals_add_stored(sent, push->influx, "", after, push->error);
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

static bool send_difference(struct push *push)
{
    return send_growth(push->influx, push->reading, &push->memo->sent, push->ledger.latest.time, push->error);
}

/* An open entry of the very same reading is taken up again, which rewrites its points with the same values.
 * So two pushers of one finished trace need not know of each other. */
static bool send(struct push *push, bool knows_sent)
{
    struct ledger *ledger = &push->ledger;
    bool resumes = ledger->latest.is_open && ledger->latest.digest == push->reading->digest;
    if (!resumes && !ledger_open(ledger, push->influx, push->reading, push->error))
        return false;
    if (is_first_push(push))
        totals_deinit(&push->memo->sent);
    else if (!knows_sent && !load_sent(push, ledger->latest.time))
        return false;
    return send_difference(push);
}

/* Reads the ledger again after a write. A pusher that has come by with a later reading may have missed our
 * points, and only it can take them back. So our entry is left open, which makes its next push check. */
static bool look_again(struct push *push, int64_t since, enum push_outcome *outcome)
{
    struct entry own = push->ledger.latest;
    if (!read_ledger(push, since))
        return false;
    if (push->ledger.latest.time <= own.time || push->ledger.latest.digest == own.digest)
        return true;
    *outcome = PUSH_OUTDATED;
    return ledger_reopen(push->influx, push->reading, own.time, push->error);
}

/* Another pusher, or a write that arrived after its sender had given up, may have added to the sums. */
static bool check_and_correct(struct push *push, enum push_outcome *outcome)
{
    for (unsigned corrections = 0; *outcome == PUSH_SENT && !is_first_push(push); corrections++) {
        if (!load_sent(push, push->ledger.latest.time + 1))
            return false;
        if (totals_agree(&push->memo->sent, &push->reading->totals))
            break;
        if (corrections == CORRECTIONS_MAX) {
            push->influx->failure = INFLUX_REFUSED;
            return fail(push->error, "Let only one iflame-fleet push it, and push it again.",
                        "%s: the server's sums keep differing from the trace's", push->reading->run->input);
        }
        if (!ledger_open(&push->ledger, push->influx, push->reading, push->error) || !send_difference(push) ||
            !look_again(push, 0, outcome))
            return false;
    }
    return true;
}

static bool finish(struct push *push, bool takes_checkpoint)
{
    struct memo *memo = push->memo;
    struct entry *latest = &push->ledger.latest;
    if (takes_checkpoint && latest->is_open) {
        if (!send_checkpoint(push->influx, push->reading, latest->time, push->error))
            return false;
        latest->checkpoint = latest->time;
    }
    if (!ledger_close(&push->ledger, push->influx, push->reading, push->error))
        return false;
    totals_deinit(&memo->sent);
    memo->sent = push->reading->totals;
    push->reading->totals = (struct totals){0};
    memo->latest_time = latest->time;
    memo->is_valid = true;
    return true;
}

static bool update(struct push *push, enum push_outcome *outcome)
{
    struct memo *memo = push->memo;
    bool knows_sent = memo->is_valid;
    bool takes_checkpoint = checkpoint_is_due(push);
    bool checks = takes_checkpoint || push->reading->run->ending != RUN_STILL_RUNNING;
    memo->process = push->reading->process;
    memo->is_valid = false;
    memo->previous_time = push->ledger.latest.time;
    return send(push, knows_sent) && look_again(push, knows_sent ? memo->previous_time : 0, outcome) &&
           (!checks || check_and_correct(push, outcome)) &&
           (*outcome != PUSH_SENT || finish(push, takes_checkpoint));
}

bool push_process(struct influx *influx, struct reading *reading, struct memo *memo, bool only_if_begun,
                  enum push_outcome *outcome, struct error *error)
{
    struct push push = {.influx = influx, .reading = reading, .memo = memo, .error = error};
    bool succeeded = look_back(&push);
    if (only_if_begun && push.ledger.count == 0)
        *outcome = PUSH_UNKNOWN;
    else if (is_outdated(&push))
        *outcome = PUSH_OUTDATED;
    else /* Earlier pushes of our own may have crossed those that the ledger ends with. */
        *outcome = !memo->process && is_present(&push) ? PUSH_PRESENT : PUSH_SENT;
    succeeded = succeeded && (*outcome != PUSH_SENT || update(&push, outcome));
    ledger_deinit(&push.ledger);
    return succeeded;
}
