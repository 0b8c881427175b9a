#include "post/commands/fleet/push/points.h"

#include "post/commands/fleet/database/names.h"
#include "post/support/numbers.h"

#include <inttypes.h>

bool send_point(const struct sender *sender, int64_t time)
{
    return influx_end_point(sender->influx, time, sender->error) &&
           influx_flush(sender->influx, sender->error);
}

static void print_difference(struct influx *influx, const char *prefix, const char *field, int64_t now,
                             int64_t before)
{
    /* It wraps as the server's sum does. */
    if (now != before)
        influx_print(influx, ",%s%s=%" PRId64 "i", prefix, field,
                     (int64_t)((uint64_t)now - (uint64_t)before));
}

static bool put_path(const struct sender *sender, const char *prefix, const struct path_total *now,
                     const struct path_total *before, int64_t time)
{
    const struct path_total *named = now == &empty_path_total ? before : now;
    influx_print(sender->influx,
                 PATHS_MEASUREMENT "%s,frame=%s,parent=%s,path=%s process_key=%" PRId64 "i,traits=%" PRIu64
                                   "i",
                 sender->reading->tags, format_id(named->frame).text, format_id(named->parent).text,
                 format_id(named->path).text, sender->reading->process, now->traits);
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++)
        print_difference(sender->influx, prefix, path_fields[i].name, now->values[i], before->values[i]);
    return influx_end_point(sender->influx, time, sender->error);
}

static bool send_run(const struct sender *sender, const char *prefix, const struct totals *before,
                     int64_t time)
{
    const struct reading *reading = sender->reading;
    influx_print(sender->influx, LEDGER_MEASUREMENT "%s process_key=%" PRId64 "i", reading->tags,
                 reading->process);
    for (size_t i = 0; i < RUN_FIELD_COUNT; i++)
        print_difference(sender->influx, prefix, run_fields[i].name, reading->totals.run_values[i],
                         before->run_values[i]);
    return send_point(sender, time);
}

/* For each of `now`, whether it or a path below it has changed. The caller frees the result. */
static bool *find_changes(const struct totals *now, const struct totals *sent)
{
    bool *changed = allocate(now->count, sizeof(*changed));
    for (uint32_t i = now->count; i-- > 0;) {
        const struct path_total *total = &now->items[i], *before = totals_find(sent, total->path);
        changed[i] |= !path_totals_agree(total, before) || (total->traits & ~before->traits);
        if (changed[i] && total->parent != ROOT_PATH)
            changed[map_find(&now->by_path, total->parent)] = true;
    }
    return changed;
}

/* A process's last push names all its frames, since it may have better names than the earlier ones. */
static bool send_frames(const struct sender *sender, const bool *changed, int64_t time)
{
    const struct reading *reading = sender->reading;
    SCOPED_FREE bool *is_put = allocate(reading->frames->count, sizeof(*is_put));
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < reading->totals.count; i++) {
        const struct path_total *total = &reading->totals.items[i];
        if (total->path == ROOT_PATH || (!changed[i] && reading_is_interim(reading)))
            continue;
        uint32_t index = map_find(&reading->frames->by_id, total->frame);
        if (is_put[index])
            continue;
        is_put[index] = true;
        print_frame(sender->influx, reading->tags, &reading->frames->items[index]);
        succeeded = influx_end_point(sender->influx, time, sender->error);
    }
    return succeeded && influx_flush(sender->influx, sender->error);
}

bool send_growth(const struct sender *sender, const struct totals *sent, int64_t time)
{
    const struct totals *now = &sender->reading->totals;
    SCOPED_FREE bool *changed = find_changes(now, sent);
    bool succeeded = send_frames(sender, changed, time);
    for (uint32_t i = 0; succeeded && i < now->count; i++)
        if (changed[i])
            succeeded = put_path(sender, "", &now->items[i], totals_find(sent, now->items[i].path), time);
    /* A path goes away when one of its frames gets another id. */
    for (uint32_t i = 0; succeeded && i < sent->count; i++) {
        const struct path_total *before = &sent->items[i], *total = totals_find(now, before->path);
        if (total == &empty_path_total && !path_totals_agree(total, before))
            succeeded = put_path(sender, "", total, before, time);
    }
    return succeeded && send_run(sender, "", sent, time);
}

bool send_checkpoint(const struct sender *sender, int64_t time)
{
    const struct totals *now = &sender->reading->totals;
    for (uint32_t i = 0; i < now->count; i++)
        if (!put_path(sender, CHECKPOINT_PREFIX, &now->items[i], &empty_path_total, time))
            return false;
    return send_run(sender, CHECKPOINT_PREFIX, &(struct totals){0}, time);
}
