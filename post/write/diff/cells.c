#include "post/write/diff/cells.h"

#include "post/diff/wording.h"
#include "post/support/text.h"

#include <math.h>
#include <string.h>

const struct tone_info tone_infos[] = {
    [TONE_SAME] = {"same", ""},
    [TONE_APPEARED] = {"appeared", "+"},
    [TONE_VANISHED] = {"vanished", "−"},
    [TONE_MORE_CALLS] = {"more-calls", "▲"},
    [TONE_FEWER_CALLS] = {"fewer-calls", "▼"},
    [TONE_MORE_WEIGHT] = {"more-weight", "△"},
    [TONE_LESS_WEIGHT] = {"less-weight", "▽"},
};

static enum tone weight_tone_of(const struct diff_entry *entry, bool has_self)
{
    const struct change *change = change_is_real(&entry->total) || !has_self ? &entry->total : &entry->self;
    if (!change_is_real(change))
        return TONE_SAME;
    return change->verdict == VERDICT_MORE ? TONE_MORE_WEIGHT : TONE_LESS_WEIGHT;
}

static enum tone tone_of(const struct diff_entry *entry, enum tone weight_tone)
{
    if (entry->presence != PRESENT_IN_BOTH)
        return entry->presence == PRESENT_APPEARED ? TONE_APPEARED : TONE_VANISHED;
    if (change_is_real(&entry->calls))
        return entry->calls.verdict == VERDICT_MORE ? TONE_MORE_CALLS : TONE_FEWER_CALLS;
    return weight_tone;
}

/* A difference within the noise gets no figure, since a figure would be read as a finding. */
static const char *verdict_text(struct arena *arena, const struct change *change)
{
    if (change_is_real(change))
        return arena_copy(arena, diff_format_change(change).text);
    return change_is_open(change) ? "unknown" : change_difference(change) == 0 ? "same" : "noise";
}

static void fill_weight(struct arena *arena, const struct diff *diff, const struct change *change,
                        bool estimated, const char **texts)
{
    if (change->verdict == VERDICT_UNKNOWN)
        return;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        texts[side] = arena_print(arena, "%s%s", diff_value_signs(diff, change, side, estimated),
                                  diff_format_weight(diff, change->values[side]).text);
    texts[SIDE_COUNT] = verdict_text(arena, change);
}

static struct number format_brief_calls(double calls)
{
    return calls < 100 ? diff_format_calls(calls) : format_short_count(scale_number(1, calls));
}

static const char *count_tag(struct arena *arena, const struct change *calls)
{
    struct number before = format_brief_calls(calls->values[BEFORE]);
    struct number after = format_brief_calls(calls->values[AFTER]);
    double difference = change_difference(calls);
    if (strcmp(before.text, after.text) != 0)
        return arena_print(arena, "×%s→%s", before.text, after.text);
    if (!change_is_real(calls))
        return arena_print(arena, "×%s", after.text);
    return arena_print(arena, "×%s%s%s", before.text, difference > 0 ? "+" : "-",
                       format_brief_calls(fabs(difference)).text);
}

static void fill_calls(struct arena *arena, const struct change *calls, const char **texts)
{
    if (calls->verdict == VERDICT_UNKNOWN)
        return;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        texts[CELL_CALLS + side] = arena_copy(arena, diff_format_calls(calls->values[side]).text);
    texts[CELL_CALLS + SIDE_COUNT] = verdict_text(arena, calls);
    texts[CELL_COUNT_TAG] = count_tag(arena, calls);
}

static void fill_causes(struct arena *arena, const struct diff *diff, const struct diff_entry *entry,
                        const char **texts)
{
    const struct split split = diff_split(diff, entry);
    if (split.known && (split.by_count != 0 || split.by_cost != 0)) {
        texts[CELL_BY_COUNT] = arena_copy(arena, diff_format_difference(diff, split.by_count).text);
        texts[CELL_BY_COST] = arena_copy(arena, diff_format_difference(diff, split.by_cost).text);
    }
    const struct change *total = &entry->total;
    if (total->verdict == VERDICT_SAME && !total->is_exact)
        texts[CELL_DETECTABLE] = isinf(total->detectable)
                                     ? "none: too little data"
                                     : arena_copy(arena, diff_format_ratio(1 + total->detectable).text);
}

static const char *weight_tag(struct arena *arena, const struct diff *diff, const struct diff_entry *entry)
{
    if (entry->presence != PRESENT_IN_BOTH)
        return arena_copy(arena, diff_format_difference(diff, change_difference(&entry->total)).text);
    bool is_total = change_is_real(&entry->total);
    return arena_print(arena, "%s %s", is_total ? "total" : "self",
                       verdict_text(arena, is_total ? &entry->total : &entry->self));
}

static bool weighs_calls(const struct diff *diff)
{
    return diff->settings.view.weight->metric == METRIC_CALLS;
}

struct diff_cells diff_cells_of(struct arena *arena, const struct diff *diff, const struct diff_entry *entry,
                                const struct measures *own, bool has_self)
{
    enum metric metric = diff->settings.view.weight->metric;
    has_self &= !weighs_calls(diff) || diff->settings.normalisation == NORMALISE_SHARE;
    struct diff_cells cells = {.weight_tone = weight_tone_of(entry, has_self)};
    cells.tone = tone_of(entry, cells.weight_tone);
    for (size_t i = 0; i < CELL_COUNT; i++)
        cells.texts[i] = "";
    fill_calls(arena, &entry->calls, cells.texts);
    fill_weight(arena, diff, &entry->total, entry->estimated, cells.texts + CELL_TOTAL);
    if (has_self)
        fill_weight(arena, diff, &entry->self,
                    (metric == METRIC_SELF_NS || metric == METRIC_CPU_NS) &&
                        (own->marks & MARK_SELF_ESTIMATED),
                    cells.texts + CELL_SELF);
    fill_causes(arena, diff, entry, cells.texts);
    if (cells.weight_tone != TONE_SAME)
        cells.texts[CELL_WEIGHT_TAG] = weight_tag(arena, diff, entry);
    return cells;
}

struct diff_cells diff_cells_of_node(struct arena *arena, const struct diff *diff, uint32_t node)
{
    const struct view *view = &diff->paths->view;
    return diff_cells_of(arena, diff, &diff->paths->entries[node], &view->nodes[node].measures,
                         node != ROOT_NODE && !view->settings.inverted);
}

static const char *name_side(struct arena *arena, const struct diff *diff, enum side side)
{
    const char *first = diff_runs(diff, side)->run->input;
    size_t others = 0;
    for (size_t i = 0; i < diff->run_counts[side]; i++) {
        const struct diff_run *run = &diff_runs(diff, side)[i];
        /* The processes of a saved trace share its name. */
        others += (strcmp(run->run->input, first) != 0) + (run->run->saved.origin ? 0 : run->joined_count);
    }
    return others ? arena_print(arena, "%s and %zu more", first, others) : first;
}

static const char *describe_widths(struct arena *arena, const struct diff *diff)
{
    const struct diff_settings *settings = &diff->settings;
    const char *meaning = settings->view.weight->meaning;
    if (settings->normalisation == NORMALISE_SHARE)
        return arena_print(arena, "share of %s", meaning);
    if (settings->normalisation == NORMALISE_PER_CALL)
        return arena_print(arena, "%s for each call of %s", meaning, settings->per_call);
    return meaning;
}

struct diff_terms diff_terms_of(struct arena *arena, const struct diff *diff)
{
    const struct weight *weight = diff->settings.view.weight;
    bool is_time = weight->unit == UNIT_NANOSECONDS;
    bool is_share = diff->settings.normalisation == NORMALISE_SHARE;
    bool has_calls = diff_knows(diff, METRIC_CALLS);
    const char *noun = weighs_calls(diff) ? "calls within" : weight->meaning;
    const char *quantity = arena_print(arena, "%s%s", is_share ? "share of " : "", noun);
    struct diff_terms terms = {
        .cells[CELL_CALLS] = "calls",
        .cells[CELL_TOTAL] = weighs_calls(diff) || diff->settings.view.inverted
                                 ? quantity
                                 : arena_print(arena, "total %s", quantity),
        .cells[CELL_SELF] = arena_print(arena, "self %s%s", is_share ? "share of " : "", weight->meaning),
        .cells[CELL_BY_COUNT] = "from more or fewer calls",
        .cells[CELL_BY_COST] = is_time ? "from slower or faster calls" : "from costlier or cheaper calls",
        .cells[CELL_DETECTABLE] = "least that would show",
        .tones[TONE_SAME] = "same, or noise",
        .tones[TONE_APPEARED] = "appeared",
        .tones[TONE_VANISHED] = "vanished",
        .tones[TONE_MORE_CALLS] = has_calls ? "more calls" : "",
        .tones[TONE_FEWER_CALLS] = has_calls ? "fewer calls" : "",
        .tones[TONE_MORE_WEIGHT] = is_share             ? "larger share"
                                   : is_time            ? "more time"
                                   : weighs_calls(diff) ? "more within"
                                                        : "more",
        .tones[TONE_LESS_WEIGHT] = is_share             ? "smaller share"
                                   : is_time            ? "less time"
                                   : weighs_calls(diff) ? "fewer within"
                                                        : "less",
        .title = arena_print(arena, "%s → %s", name_side(arena, diff, BEFORE), name_side(arena, diff, AFTER)),
        .widths = describe_widths(arena, diff),
    };
    for (size_t i = 0; i < CELL_COUNT; i++)
        terms.cells[i] = or_empty(terms.cells[i]);
    return terms;
}
