/* The page's data, which post/viewer/html/model/data.js describes. */
#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/write/html/html.h"
#include "post/write/html/parts.h"
#include "post/write/html/values.h"
#include "post/write/json_values.h"
#include "post/write/lock_facts.h"
#include "post/write/phrases.h"
#include "post/write/svg/colours.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_PATHS_OF_A_LOCK = 100 };
enum { DATA_VERSION = 1 };

static const char *unless_same(const char *text, const char *name)
{
    return strcmp(text, name) == 0 ? NULL : text;
}

static json_t *pack_frames(const struct view *view)
{
    enum { KIND, COLOUR, LINE, FILE_PATH, MODULE, SHORT_NAME, FULL_NAME, COLUMN_COUNT };
    static const char *const keys[] = {"kind", "colour", "line", "file", "module", "shortName", "fullName"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    SCOPED(arena_deinit) struct arena arena = {0};
    json_t *ids = json_array();
    json_t *names = json_array();
    struct text_table texts = {0};
    for (uint32_t i = 0; i < view->profile->frames.count; i++) {
        const struct frame *frame = &view->profile->frames.items[i];
        const char *name = view->names[i];
        const char *short_name = frame->kind == FRAME_FUNCTION ? shorten_name(&arena, frame->name) : name;
        json_array_append_new(ids, json_string(format_id(frame->id).text));
        json_array_append_new(names, page_text(name));
        packed_column_add(&columns[KIND], frame->kind);
        packed_column_add(&columns[COLOUR], name_colour(frame));
        packed_column_add(&columns[LINE], frame->line);
        packed_column_add(&columns[FILE_PATH], text_table_number(&texts, frame->file));
        packed_column_add(&columns[MODULE], text_table_number(&texts, frame->module));
        packed_column_add(&columns[SHORT_NAME], text_table_number(&texts, unless_same(short_name, name)));
        packed_column_add(&columns[FULL_NAME],
                          text_table_number(&texts, unless_same(frame->full_name, name)));
    }
    json_t *frames = json_pack("{so so so}", "id", ids, "name", names, "texts", page_text_table(&texts));
    return packed_columns_finish(frames, keys, columns, COLUMN_COUNT);
}

static json_t *pack_labels(const struct thread *thread)
{
    json_t *labels = json_array();
    for (size_t i = 0; thread->labels && i < thread->labels->count; i++) {
        const struct label *label = &thread->labels->items[i];
        json_array_append_new(labels, json_pack("[oo]", page_text(label->key), page_text(label->value)));
    }
    return labels;
}

static json_t *pack_tree(const struct thread *thread, uint32_t node)
{
    SCOPED_FREE char *process = thread->run->is_one_of_many ? NULL : process_label(thread->run);
    return json_pack("{sI sI sI so so so}", "node", (json_int_t)node, "tid", (json_int_t)thread->tid,
                     "threads", (json_int_t)thread->thread_count, "name", page_text(thread->name), "process",
                     page_text(process), "labels", pack_labels(thread));
}

static json_t *pack_trees(struct node_finder *finder)
{
    json_t *trees = json_array();
    SCOPED(map_deinit) struct map listed = {0};
    FOR_EACH_THREAD (run, thread, finder->view->profile->runs) {
        uint32_t node = find_thread_node(finder, thread);
        uint32_t next = (uint32_t)listed.count;
        uint32_t index = node == ROOT_NODE ? MAP_ABSENT : map_intern(&listed, node, next);
        if (index == next) {
            json_array_append_new(trees, pack_tree(thread, node));
        } else if (index != MAP_ABSENT && run->is_one_of_many) {
            json_t *count = json_object_get(json_array_get(trees, index), "threads");
            json_integer_set(count, json_integer_value(count) + thread->thread_count);
        }
    }
    return trees;
}

/* An amount can be a number of samples, and is then offered only once. */
static bool is_duplicate(const struct view *view, int index)
{
    bool prefers_samples = view->settings.weight->metric == METRIC_SAMPLES;
    return index == (prefers_samples ? WEIGHT_AMOUNT : WEIGHT_SAMPLES) && view_knows(view, METRIC_AMOUNT) &&
           strcmp(amount_weight(view->profile).name, weights[WEIGHT_SAMPLES].name) == 0;
}

static json_t *pack_weights(const struct view *view)
{
    json_t *list = json_array();
    for (int i = 0; i < WEIGHT_COUNT; i++) {
        const struct weight weight = i == WEIGHT_AMOUNT ? amount_weight(view->profile) : weights[i];
        bool is_known =
            i == WEIGHT_CONTENTION ? view_sum(view, weight.metric) > 0 : view_knows(view, weight.metric);
        if ((is_known && !is_duplicate(view, i)) || weight.metric == view->settings.weight->metric)
            json_array_append_new(
                list, json_pack("{ss so ss so ss si sb}", "name", weights[i].name, "title",
                                page_text(weight.name), "metric", metric_key(weight.metric), "meaning",
                                page_text(weight.meaning), "unit", weight_unit_names[weight.unit], "decimals",
                                (int)weight.decimals, "replacesTime", weight_replaces_time(&weight)));
    }
    return list;
}

static json_t *pack_notice(enum notice_kind kind, const char *text)
{
    return json_pack("{ss so}", "kind", notice_kind_names[kind], "text", page_text(text));
}

static json_t *pack_notices(const struct view *view)
{
    const struct profile *profile = view->profile;
    const struct run *timed = profile->times.runs;
    SCOPED(arena_deinit) struct arena arena = {0};
    json_t *list = json_array();
    for (uint32_t i = 0; i < profile->notice_count; i++)
        json_array_append_new(list, pack_notice(profile->notices[i].kind, profile->notices[i].text));
    if (timed)
        json_array_append_new(
            list, pack_notice(NOTICE_HINT, arena_print(&arena, "Times are from %s: %s.", run_title(timed),
                                                       describe_join(&arena, &profile->times))));
    return list;
}

static json_t *pack_run(const struct view *view)
{
    static const struct run none;
    const struct run *run = view->profile->runs ? view->profile->runs : &none;
    const struct summary *summary = &view->summary;
    return json_pack(
        "{sb sb sb so sI so so so so sf}", "isRange", view_is_range(view), "imported", summary->is_imported,
        "endUnknown", summary->end_unknown, "command", page_text(run_title(run)), "count",
        (json_int_t)count_merged_runs(run), "ending", page_text(run_ending_infos[run->ending].key),
        "durationNs", summary->duration_ns ? json_real((double)summary->duration_ns) : json_null(),
        "overheadNs", summary->knows_overhead ? json_real((double)summary->overhead_ns) : json_null(), "id",
        json_sprintf("%" PRIu32 "-%" PRIu64, run->pid, run->start_unix_ns), "pausedNs",
        (double)run->paused_ns);
}

static json_t *pack_settings(const struct view *view, const struct write_options *options)
{
    const struct weight *weight = view->settings.weight;
    return json_pack("{ss so so so sb sb sb sb}", "weight",
                     weight->metric == METRIC_AMOUNT ? weights[WEIGHT_AMOUNT].name : weight->name,
                     "selection", page_text(view->settings.selection), "sort", page_text(options->sort),
                     "group", page_text(options->group), "inverted", options->inverted, "lines",
                     options->lines, "rawTimes", view->settings.raw_times, "preemptionBySamples",
                     view->profile->times.preemption_by_samples);
}

void write_html_data(FILE *out, const struct view *view, const struct write_options *options)
{
    struct node_finder finder = {.view = view};
    json_t *data = json_pack("{si}", "version", DATA_VERSION);
    put(data, "run", pack_run(view));
    put(data, "settings", pack_settings(view, options));
    put(data, "notices", pack_notices(view));
    put(data, "weights", pack_weights(view));
    put(data, "frames", pack_frames(view));
    put(data, "trees", pack_trees(&finder));
    put(data, "nodes", pack_nodes(view));
    put(data, "durations", pack_durations(view));
    put(data, "sites", pack_call_sites(view));
    put(data, "timeline", pack_timeline(&finder, options->event_limit));
    put(data, "history", pack_history(&finder));
    put(data, "heaps", pack_heaps(view));
    put(data, "locks", locks_to_json(view, options->chosen_frames, MOST_PATHS_OF_A_LOCK));
    put(data, "lockWaits", pack_lock_waits(view));
    put(data, "sources", options->with_source ? pack_sources(view, options) : json_null());

    write_page_data(out, data);
    map_deinit(&finder.children);
}
