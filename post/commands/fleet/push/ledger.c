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
    ledger->open_times =
        grow(ledger->open_times, &ledger->open_capacity, ledger->open_count + 1, sizeof(entry.time));
    ledger->open_times[ledger->open_count++] = entry.time;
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

bool ledger_read(struct ledger *ledger, struct influx *influx, const struct reading *reading, int64_t since,
                 struct error *error)
{
    ledger_deinit(ledger);
    return influx_query(influx, (struct row_taker){take_entry, ledger}, error,
                        "SELECT push_digest, push_progress, push_age_ns, push_exited, push_open, "
                        "push_checkpoint FROM " LEDGER_MEASUREMENT " WHERE %s AND time >= %" PRId64,
                        reading->is_own, since);
}

/* The processes that have written to three fields at one timestamp, or 0. */
struct marks {
    int64_t bidder, holder, owner;
};

static bool take_marks(void *context, const struct row *row)
{
    struct marks *marks = context;
    *marks = (struct marks){row_integer(row, "push_bidder"), row_integer(row, "push_holder"),
                            row_integer(row, "process_key")};
    return true;
}

static bool mark_and_look(struct influx *influx, const struct reading *reading, const char *field,
                          int64_t time, struct marks *marks, struct error *error)
{
    *marks = (struct marks){0};
    fprintf(influx_line(influx), LEDGER_MEASUREMENT "%s %s=%" PRId64 "i %" PRId64, reading->tags, field,
            reading->process, time);
    return influx_end_line(influx, error) && influx_flush(influx, error) &&
           influx_query(influx, (struct row_taker){take_marks, marks}, error,
                        "SELECT push_bidder, push_holder, process_key FROM " LEDGER_MEASUREMENT
                        " WHERE %s AND time = %" PRId64,
                        reading->in_tagset, time);
}

/* InfluxDB cannot compare and swap, so this is Lamport's splitter, which needs only writes and reads. Of two
 * that bid at once, the later bidder finds the earlier as the holder, or else the earlier finds that it was
 * outbid. Both may lose. */
static bool bid(struct influx *influx, const struct reading *reading, int64_t time, bool *won,
                struct error *error)
{
    struct marks marks;
    if (!mark_and_look(influx, reading, "push_bidder", time, &marks, error))
        return false;
    *won = marks.owner == reading->process;
    if (marks.owner || (marks.holder && marks.holder != reading->process))
        return true;
    if (!mark_and_look(influx, reading, "push_holder", time, &marks, error))
        return false;
    *won = marks.bidder == reading->process;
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

static bool write_entry(struct influx *influx, const struct reading *reading, const struct entry *entry,
                        struct error *error)
{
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
    fprintf(influx_line(influx), LEDGER_MEASUREMENT "%s process_key=%" PRId64 "i", reading->tags,
            reading->process);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fprintf(influx_line(influx), ",push_%s=%" PRId64 "i", fields[i].name, fields[i].value);
    /* The server cannot group by a field, but it can list the distinct values of this pair. */
    fprintf(influx_line(influx), ",push_threads=\"%" PRId64 " %" PRIu64 "\"", reading->process,
            run_thread_count(run));
    if (mean_sample_ns(run))
        fprintf(influx_line(influx), ",push_sample_ns=%" PRId64 "i", mean_sample_ns(run));
    fprintf(influx_line(influx), " %" PRId64, entry->time);
    return influx_end_line(influx, error) && influx_flush(influx, error);
}

bool ledger_open(struct ledger *ledger, struct influx *influx, const struct reading *reading,
                 struct error *error)
{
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
        if (!bid(influx, reading, entry.time, &won, error))
            return false;
        if (won) {
            append(ledger, entry);
            return write_entry(influx, reading, &entry, error);
        }
        /* Rivals part, while two pushers of one trace stay together and write the same points. */
        uint64_t hash = hash_bytes(&bids, sizeof(bids), (uint64_t)reading->process);
        entry.time += 1 + (int64_t)(hash % BID_SPREAD_NS);
    }
    influx->failure = INFLUX_REFUSED;
    return fail(error, "Give the address of one InfluxDB server, and not of a relay or a balancer.",
                "%s: the server does not show what was just written to it", influx->settings->http.url);
}

bool ledger_close(struct ledger *ledger, struct influx *influx, const struct reading *reading,
                  struct error *error)
{
    for (; ledger->open_count > 0; ledger->open_count--) {
        fprintf(influx_line(influx), LEDGER_MEASUREMENT "%s push_open=0i", reading->tags);
        int64_t time = ledger->open_times[ledger->open_count - 1];
        if (time == ledger->latest.time)
            fprintf(influx_line(influx), ",push_checkpoint=%" PRId64 "i", ledger->latest.checkpoint);
        fprintf(influx_line(influx), " %" PRId64, time);
        if (!influx_end_line(influx, error))
            return false;
    }
    ledger->latest.is_open = false;
    return influx_flush(influx, error);
}

bool ledger_reopen(struct influx *influx, const struct reading *reading, int64_t time, struct error *error)
{
    fprintf(influx_line(influx), LEDGER_MEASUREMENT "%s push_open=1i %" PRId64, reading->tags, time);
    return influx_end_line(influx, error) && influx_flush(influx, error);
}
