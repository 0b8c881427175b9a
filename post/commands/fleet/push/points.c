#include "post/commands/fleet/push/points.h"

#include "post/commands/fleet/database/names.h"
#include "post/support/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct sending {
    struct influx *influx;
    const struct reading *reading;
    int64_t time;
    const char *prefix; /* of the fields' names */
    struct error *error;
};

static const struct path_total nothing;

static void put_difference(const struct sending *sending, const char *field, int64_t now, int64_t before)
{
    /* It wraps as the server's sum does. */
    if (now != before)
        fprintf(influx_line(sending->influx), ",%s%s=%" PRId64 "i", sending->prefix, field,
                (int64_t)((uint64_t)now - (uint64_t)before));
}

static bool end_point(const struct sending *sending)
{
    fprintf(influx_line(sending->influx), " %" PRId64, sending->time);
    return influx_end_line(sending->influx, sending->error);
}

static bool put_path(const struct sending *sending, const struct path_total *now,
                     const struct path_total *before)
{
    const struct path_total *named = now == &nothing ? before : now;
    fprintf(influx_line(sending->influx),
            PATHS_MEASUREMENT "%s,frame=%s,parent=%s,path=%s process_key=%" PRId64 "i,traits=%" PRIu64 "i",
            sending->reading->tags, format_id(named->frame).text, format_id(named->parent).text,
            format_id(named->path).text, sending->reading->process, now->traits);
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++)
        put_difference(sending, path_fields[i].name, now->values[i], before->values[i]);
    return end_point(sending);
}

static bool put_run(const struct sending *sending, const struct totals *before)
{
    const struct reading *reading = sending->reading;
    fprintf(influx_line(sending->influx), LEDGER_MEASUREMENT "%s process_key=%" PRId64 "i", reading->tags,
            reading->process);
    for (size_t i = 0; i < RUN_FIELD_COUNT; i++)
        put_difference(sending, run_fields[i].name, reading->totals.run_values[i], before->run_values[i]);
    return end_point(sending);
}

static const struct path_total *counterpart(const struct totals *totals, const struct path_total *total)
{
    const struct path_total *found = totals_find(totals, total->path);
    return found ? found : &nothing;
}

/* For each of `now`, whether it or a path below it has changed. The caller frees the result. */
static bool *find_changes(const struct totals *now, const struct totals *sent)
{
    bool *changed = allocate(now->count, sizeof(*changed));
    for (uint32_t i = now->count; i-- > 0;) {
        const struct path_total *total = &now->items[i], *before = counterpart(sent, total);
        changed[i] |= memcmp(total->values, before->values, sizeof(total->values)) != 0 ||
                      (total->traits & ~before->traits);
        if (changed[i] && total->parent != ROOT_PATH)
            changed[map_find(&now->by_path, total->parent)] = true;
    }
    return changed;
}

/* A process's last push names all its frames, since it may have better names than the earlier ones. */
static bool put_frames(const struct sending *sending, const bool *changed)
{
    const struct reading *reading = sending->reading;
    bool *is_put = allocate(reading->frames->count, sizeof(*is_put));
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < reading->totals.count; i++) {
        const struct path_total *total = &reading->totals.items[i];
        if (total->path == ROOT_PATH || (!changed[i] && reading_is_interim(reading)))
            continue;
        uint32_t index = map_find(&reading->frames->by_id, total->frame);
        if (is_put[index])
            continue;
        is_put[index] = true;
        put_frame(influx_line(sending->influx), reading->tags, &reading->frames->items[index]);
        succeeded = end_point(sending);
    }
    free(is_put);
    return succeeded && influx_flush(sending->influx, sending->error);
}

bool send_growth(struct influx *influx, const struct reading *reading, const struct totals *sent,
                 int64_t time, struct error *error)
{
    const struct sending sending = {influx, reading, time, "", error};
    const struct totals *now = &reading->totals;
    bool *changed = find_changes(now, sent);
    bool succeeded = put_frames(&sending, changed);
    for (uint32_t i = 0; succeeded && i < now->count; i++)
        if (changed[i])
            succeeded = put_path(&sending, &now->items[i], counterpart(sent, &now->items[i]));
    free(changed);
    /* A path goes away when one of its frames gets another id. */
    for (uint32_t i = 0; succeeded && i < sent->count; i++)
        if (!totals_find(now, sent->items[i].path) && !path_total_is_zero(&sent->items[i]))
            succeeded = put_path(&sending, &nothing, &sent->items[i]);
    return succeeded && put_run(&sending, sent) && influx_flush(influx, error);
}

bool send_checkpoint(struct influx *influx, const struct reading *reading, int64_t time, struct error *error)
{
    const struct sending sending = {influx, reading, time, CHECKPOINT_PREFIX, error};
    for (uint32_t i = 0; i < reading->totals.count; i++)
        if (!put_path(&sending, &reading->totals.items[i], &nothing))
            return false;
    return put_run(&sending, &(struct totals){0}) && influx_flush(influx, error);
}
