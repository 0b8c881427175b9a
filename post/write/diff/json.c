/* A diff for programs. docs/diff.md lists the fields. */
#include "post/diff/gates.h"
#include "post/diff/noise.h"
#include "post/write/diff/writer.h"
#include "post/write/json_values.h"

/* Rises when a field changes its meaning or goes, but not when one is added. */
enum { SCHEMA = 1 };

static const char *const side_keys[SIDE_COUNT] = {"before", "after"};

static json_t *number(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 0x1p63 ? json_integer((json_int_t)value) : json_real(value);
}

/* What a weight's stored values are divided by. */
static double divisor_of(const struct diff *diff, const struct weight *weight)
{
    return diff_is_share(diff, weight->metric) ? 1 : (double)weight_divisor(weight);
}

static json_t *from_change(const struct change *change, double divisor)
{
    static const char *const verdicts[] = {
        [VERDICT_SAME] = "same", [VERDICT_MORE] = "more", [VERDICT_LESS] = "less"};
    if (change->verdict == VERDICT_UNKNOWN)
        return json_null();
    json_t *object = json_object();
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        put(object, side_keys[side], number(change->values[side] / divisor));
    put(object, "verdict", text(verdicts[change->verdict]));
    put(object, "significant", json_boolean(change_is_real(change)));
    put(object, "exact", json_boolean(change->is_exact));
    put(object, "ratio", number(change->ratio));
    put(object, "bound", json_boolean(change->is_bound));
    put(object, "open_ended", json_boolean(change_is_open(change)));
    put(object, "least_ratio", number(change->least_ratio));
    put(object, "detectable", number(change->detectable));
    return object;
}

static void put_entry(json_t *object, const struct diff *diff, const struct diff_entry *entry)
{
    static const char *const presences[] = {
        [PRESENT_IN_BOTH] = "both", [PRESENT_APPEARED] = "appeared", [PRESENT_VANISHED] = "vanished"};
    double divisor = divisor_of(diff, diff->settings.view.weight);
    const struct split split = diff_split(diff, entry);
    put(object, "presence", text(presences[entry->presence]));
    put(object, "changed", json_boolean(diff_entry_changed(entry)));
    put(object, "estimated", json_boolean(entry->estimated));
    put(object, "calls", from_change(&entry->calls, 1));
    put(object, "self", from_change(&entry->self, divisor));
    put(object, "total", from_change(&entry->total, divisor));
    put(object, "by_count", split.known ? number(split.by_count / divisor) : json_null());
    put(object, "by_cost", split.known ? number(split.by_cost / divisor) : json_null());
}

static json_t *from_path(const struct view *view, uint32_t node)
{
    uint32_t depth = view->places[node].depth;
    SCOPED_FREE const char **names = allocate(depth, sizeof(*names));
    for (; node != ROOT_NODE; node = view->nodes[node].parent)
        names[view->places[node].depth - 1] = view_name(view, node);
    json_t *array = json_array();
    for (uint32_t i = 0; i < depth; i++)
        append(array, text(names[i]));
    return array;
}

static void add_functions(json_t *array, const struct diff *diff, size_t limit)
{
    for (size_t i = 0; i < within_limit(diff->function_count, limit); i++) {
        const struct function *function = diff->functions[i].function;
        json_t *object = append(array, json_object());
        put(object, "id", text(format_id(function->frame->id).text));
        put(object, "name", text(function->name));
        put(object, "full_name", text(function->frame->full_name));
        put(object, "module", text(function->frame->module));
        put(object, "file", text(function->frame->file));
        put(object, "line", positive(function->frame->line));
        put(object, "labels", text(function->labels));
        put_entry(object, diff, &diff->functions[i].entry);
    }
}

/* Spelled out, the paths of a deep tree would take room by the square of its depth. */
static void add_paths(json_t *array, const struct diff *diff)
{
    const struct view *view = &diff->upright.view;
    SCOPED_FREE bool *changed = diff_changed_branches(&diff->upright);
    SCOPED_FREE uint32_t *indexes = allocate(view->node_count, sizeof(*indexes));
    for (uint32_t node = 1; node < view->node_count; node++) {
        if (!changed[node])
            continue;
        uint32_t parent = view->nodes[node].parent;
        indexes[node] = (uint32_t)json_array_size(array);
        json_t *object = append(array, json_object());
        put(object, "parent", integer(parent != ROOT_NODE, indexes[parent]));
        put(object, "id", text(format_id(view_frame(view, node)->id).text));
        put(object, "name", text(view_name(view, node)));
        put_entry(object, diff, &diff->upright.entries[node]);
    }
}

static void add_gates(json_t *array, const struct diff *diff, const struct gates *gates)
{
    for (size_t i = 0; i < gates->count; i++) {
        const struct gate *gate = &gates->items[i];
        double divisor = divisor_of(diff, &gate->weight);
        json_t *object = append(array, json_object());
        put(object, "gate", text(gate->text));
        put(object, "failed", json_boolean(gate->failed));
        put(object, "undecided", json_boolean(gate->undecided));
        put(object, "outcome", text(gate->outcome));
        put(object, "change", from_change(&gate->change, divisor));
        json_t *faults = put_array(object, "faults");
        for (size_t j = 0; j < gate->fault_count; j++) {
            json_t *fault = append(faults, json_object());
            put(fault, "path", from_path(&diff->upright.view, gate->faults[j].node));
            put(fault, "change", from_change(&gate->faults[j].change, divisor));
        }
    }
}

static void add_sentences(json_t *array, const struct sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++)
        append(array, text(sentences->items[i]));
}

static void put_runs(json_t *report, const struct diff *diff)
{
    json_t *commands = json_object();
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        json_t *side_inputs = put_array(report, side_keys[side]);
        json_t *side_commands = put_array(commands, side_keys[side]);
        for (size_t i = 0; i < diff->run_counts[side]; i++) {
            append(side_inputs, text(diff_runs(diff, side)[i].run->input));
            append(side_commands, text(diff_runs(diff, side)[i].run->command));
        }
    }
    put(report, "commands", commands);
}

void write_diff_json(FILE *out, const struct diff *diff, const struct gates *gates,
                     const struct write_options *options)
{
    static const char *const normalisations[] = {
        [NORMALISE_ABSOLUTE] = "absolute", [NORMALISE_SHARE] = "share", [NORMALISE_PER_CALL] = "per-call"};
    const struct diff_settings *settings = &diff->settings;
    json_t *report = json_object();
    put(report, "schema", json_integer(SCHEMA));
    put_runs(report, diff);
    put(report, "weight", text(settings->view.weight->name));
    put(report, "weight_unit", text(weight_unit_names[settings->view.weight->unit]));
    put(report, "normalization", text(normalisations[settings->normalisation]));
    put(report, "per_call", text(settings->per_call));
    put(report, "selection", text(settings->view.selection));
    json_t *findings = put_array(report, "findings");
    add_sentences(findings, &diff->verdict);
    add_sentences(findings, &diff->findings);
    add_sentences(put_array(report, "noise"), &diff->noise);
    add_sentences(put_array(report, "warnings"), &diff->warnings);
    add_gates(put_array(report, "gates"), diff, gates);
    json_t *whole = json_object();
    put_entry(whole, diff, &diff->upright.entries[ROOT_NODE]);
    put(report, "whole", whole);
    add_functions(put_array(report, "functions"), diff, options->row_limit);
    add_paths(put_array(report, "paths"), diff);
    add_notices(put_array(report, "notices"), diff->upright.view.profile);
    print_json(out, report);
}
