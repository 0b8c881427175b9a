#include "post/commands/fleet/push/ledger.h"

#include "post/commands/fleet/support/times.h"
#include "post/support/hash.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BIDS_MAX = 64, BID_SPREAD_NS = 1000000 };

void ledger_deinit(struct ledger *ledger)
{
    free(ledger->open_times);
    *ledger = (struct ledger){0};
}

static void append(struct ledger *ledger, struct entry entry)
{
    ledger->count++;
    ledger->latest = entry;
    if (!entry.is_open)
        return;
    APPEND_TO(ledger->open_times, ledger->open_count, ledger->open_capacity, entry.time);
}

static bool take_entry(void *ledger, const struct row *row)
{
    const struct entry entry = {
        .time = row_integer(row, "time"),
        .digest = row_integer(row, "push_digest"),
        .progress = row_integer(row, "push_progress"),
        .age_ns = row_integer(row, "push_age_ns"),
        .has_exited = row_integer(row, "push_exited"),
        /* The server stores a point's fields one by one, so this one may be yet to come. */
        .is_open = !row_cell(row, "push_open") || row_integer(row, "push_open"),
        .checkpoint = row_integer(row, "push_checkpoint"),
    };
    append(ledger, entry);
    return entry.time > 0 && entry.time < LATEST_MOMENT;
}

bool ledger_read(struct ledger *ledger, const struct sender *sender, int64_t since)
{
    ledger_deinit(ledger);
    return influx_query(sender->influx, take_entry, ledger, sender->error,
                        "SELECT push_digest, push_progress, push_age_ns, push_exited, push_open, "
                        "push_checkpoint FROM " LEDGER_MEASUREMENT " WHERE %s AND time >= %" PRId64,
                        sender->reading->is_own, since);
}

/* The processes that have written to three fields at one timestamp, or 0. */
struct claims {
    int64_t bidder, holder, owner;
};

static bool take_claims(void *context, const struct row *row)
{
    struct claims *claims = context;
    *claims = (struct claims){row_integer(row, "push_bidder"), row_integer(row, "push_holder"),
                              row_integer(row, "process_key")};
    return true;
}

static bool claim_and_look(const struct sender *sender, const char *field, int64_t time,
                           struct claims *claims)
{
    *claims = (struct claims){0};
    influx_print(sender->influx, LEDGER_MEASUREMENT "%s %s=%" PRId64 "i", sender->reading->tags, field,
                 sender->reading->process);
    return send_point(sender, time) &&
           influx_query(sender->influx, take_claims, claims, sender->error,
                        "SELECT push_bidder, push_holder, process_key FROM " LEDGER_MEASUREMENT
                        " WHERE %s AND time = %" PRId64,
                        sender->reading->in_tagset, time);
}

/* InfluxDB cannot compare and swap, so this is Lamport's splitter, which needs only writes and reads. Of two
 * that bid at once, the later bidder finds the earlier as the holder, or else the earlier finds that it was
 * outbid. Both may lose. */
static bool bid(const struct sender *sender, int64_t time, bool *won)
{
    const struct reading *reading = sender->reading;
    struct claims claims;
    if (!claim_and_look(sender, "push_bidder", time, &claims))
        return false;
    *won = claims.owner == reading->process;
    if (claims.owner || (claims.holder && claims.holder != reading->process))
        return true;
    if (!claim_and_look(sender, "push_holder", time, &claims))
        return false;
    *won = claims.bidder == reading->process;
    return true;
}

static int64_t mean_sample_ns(const struct run *run)
{
    double us = 0, samples = 0;
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        us += (double)thread->sums.values[METRIC_SAMPLE_US];
        samples += (double)thread->sums.values[METRIC_SAMPLES];
    }
    return samples > 0 ? (int64_t)least_number(scale_number(1000, us / samples), INT32_MAX) : 0;
}

static bool write_entry(const struct sender *sender, const struct entry *entry)
{
    const struct reading *reading = sender->reading;
    const struct run *run = reading->run;
    const struct heap *heap = heap_on_paths(run);
    const struct {
        const char *name;
        int64_t value;
    } fields[] = {
        {"digest", entry->digest},
        {"progress", entry->progress},
        {"age_ns", entry->age_ns},
        {"exited", entry->has_exited},
        {"open", entry->is_open},
        {"checkpoint", entry->checkpoint},
        {"sample_hz", run->sampling.hz},
        {"perf_threads", run->sampling.perf_threads},
        {"timer_threads", run->sampling.timer_threads},
        {"wait_precision_ns", (int64_t)least_number(run->sampling.wait_precision_ns, INT64_MAX)},
        {"partial_heap", heap && heap->observation != HEAP_OBSERVED},
    };
    influx_print(sender->influx, LEDGER_MEASUREMENT "%s process_key=%" PRId64 "i", reading->tags,
                 reading->process);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        influx_print(sender->influx, ",push_%s=%" PRId64 "i", fields[i].name, fields[i].value);
    /* The server cannot group by a field, but it can list the distinct values of this pair. */
    influx_print(sender->influx, ",push_threads=\"%" PRId64 " %" PRIu64 "\"", reading->process,
                 run_thread_count(run));
    if (mean_sample_ns(run))
        influx_print(sender->influx, ",push_sample_ns=%" PRId64 "i", mean_sample_ns(run));
    return send_point(sender, entry->time);
}

bool ledger_open(struct ledger *ledger, const struct sender *sender)
{
    const struct reading *reading = sender->reading;
    struct entry entry = {
        .time = reading->time > ledger->latest.time ? reading->time : ledger->latest.time + 1,
        .digest = reading->digest,
        .progress = reading->progress,
        .age_ns = (int64_t)reading->run->duration_ns,
        .has_exited = reading->run->ending == RUN_EXITED,
        .is_open = true,
        .checkpoint = ledger->latest.checkpoint,
    };
    for (unsigned bids = 0; bids < BIDS_MAX; bids++) {
        bool won;
        if (!bid(sender, entry.time, &won))
            return false;
        if (won) {
            append(ledger, entry);
            return write_entry(sender, &entry);
        }
        /* Rivals part, while two pushers of one trace stay together and write the same points. */
        uint64_t hash = hash_bytes(&bids, sizeof(bids), (uint64_t)reading->process);
        entry.time += 1 + (int64_t)(hash % BID_SPREAD_NS);
    }
    sender->influx->failure = INFLUX_REFUSED;
    return fail(sender->error,
                "Give the address of one InfluxDB server, and not of a relay or a balancer. InfluxDB 3 also "
                "hides a run that is older than what the database keeps.",
                "%s: the server does not show what was just written to it",
                sender->influx->settings->http.url);
}

bool ledger_close(struct ledger *ledger, const struct sender *sender)
{
    for (; ledger->open_count > 0; ledger->open_count--) {
        influx_print(sender->influx, LEDGER_MEASUREMENT "%s push_open=0i", sender->reading->tags);
        int64_t time = ledger->open_times[ledger->open_count - 1];
        if (time == ledger->latest.time)
            influx_print(sender->influx, ",push_checkpoint=%" PRId64 "i", ledger->latest.checkpoint);
        if (!influx_end_point(sender->influx, time, sender->error))
            return false;
    }
    ledger->latest.is_open = false;
    return influx_flush(sender->influx, sender->error);
}

bool ledger_reopen(const struct sender *sender, int64_t time)
{
    influx_print(sender->influx, LEDGER_MEASUREMENT "%s push_open=1i", sender->reading->tags);
    return send_point(sender, time);
}
