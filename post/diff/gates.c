#include "post/diff/gates.h"

#include "post/diff/comparison.h"
#include "post/diff/noise.h"
#include "post/diff/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GATE_FORMS "Write calls=5%, time=10%, calls:FUNCTION=0%, or calls:*=5% for each function."
#define LIMIT_FORMS                                                                                          \
    "Write 5% for a rise of over 5%, +100 for one of over 100, or 5%,+100 for one that is over both."

enum { FAULTS_MAX = 10 };

/* A gate that fails on no more calls than this says how to let them pass. */
enum { FEW_CALLS = 100 };

/* With "*", a time is gated only in functions that have this share of the whole. */
static const double least_time_share = 0.01;

/* A greater ratio that is still within the noise comes from a value near zero, and means nothing. */
static const double wildest_ratio = 10;

bool gates_add(struct gates *gates, const char *text, struct error *error)
{
    /* A C++ name may hold both separators. */
    const char *equals = strrchr(text, '=');
    size_t length = strcspn(text, ":=");
    struct gate gate = {.text = text};
    if (!equals || !length ||
        (text + length != equals && (text[length] != ':' || text + length + 1 == equals)))
        return fail(error, GATE_FORMS, "--fail-on cannot be '%s'", text);
    if (!gate_limit_read(&gate.limit, equals + 1))
        return fail(error, LIMIT_FORMS,
                    "--fail-on '%s': the limit must be a number with a %% sign after it or a + before it",
                    text);
    gate.quantity = arena_print(&gates->arena, "%.*s", (int)length, text);
    if (text + length != equals)
        gate.function = arena_print(&gates->arena, "%.*s", (int)(equals - text - (ptrdiff_t)length - 1),
                                    text + length + 1);
    APPEND(gates, gate);
    return true;
}

/* An imported amount also goes by the name of its unit. */
static bool find_weight(struct gate *gate, const struct diff *diff, struct arena *arena, struct error *error)
{
    gate->weight = amount_weight(diff->upright.view.profile);
    if (strcmp(gate->quantity, weights[WEIGHT_AMOUNT].name) == 0 ||
        (strcmp(gate->quantity, gate->weight.name) == 0 && diff_knows(diff, METRIC_AMOUNT)))
        return true;
    const char *choices = NULL;
    for (size_t i = 0; i < WEIGHT_COUNT; i++) {
        gate->weight = weights[i];
        if (strcmp(gate->quantity, weights[i].name) == 0)
            return true;
        choices = arena_join(arena, choices, ", ", weights[i].name);
    }
    return fail(error, arena_print(arena, "Choose one of: %s. %s", choices, GATE_FORMS),
                "--fail-on '%s': there is no quantity '%s'", gate->text, gate->quantity);
}

static bool read_amount(struct gate *gate, const struct diff *diff, struct error *error)
{
    if (gate->limit.amount_text && diff_is_share(diff, gate->weight.metric))
        return fail(error, "Give a percentage alone, or leave out --normalize share.",
                    "--fail-on '%s': a share cannot rise by an amount", gate->text);
    const char *advice = gate_limit_read_amount(&gate->limit, &gate->weight);
    return !advice || fail(error, advice, "--fail-on '%s': '+%s' is no amount of %s", gate->text,
                           gate->limit.amount_text, gate->weight.meaning);
}

static bool check_runs(const struct gate *gate, const struct diff *diff, struct error *error)
{
    enum metric metric = gate->weight.metric;
    for (const struct diff_run *at = diff->runs; at < diff->runs + diff_run_count(diff); at++) {
        if (!measures_know(&at->sums, metric))
            return fail(error, "Record it in every run, or gate on what they all have.",
                        "%s: --fail-on '%s' needs %s, which this run did not record", at->run->input,
                        gate->text, gate->weight.meaning);
        if (metric == METRIC_CALLS && at->lost_calls)
            return fail(error, "Give it more disk space or a higher IFLAME_MAX_SIZE, and run it again.",
                        "%s: --fail-on '%s' needs exact counts, and this run lost calls", at->run->input,
                        gate->text);
        if (at->lost_children)
            return fail(
                error, "The report on that run says why. Mend that, and run it again.",
                "%s: --fail-on '%s' needs the whole run, and some of its child processes were not recorded",
                at->run->input, gate->text);
    }
    if (!gate->function && diff_is_share(diff, metric))
        return fail(error, "Name a function, or leave out --normalize share.",
                    "--fail-on '%s': the whole is always 100%% of itself", gate->text);
    return true;
}

static bool is_each(const struct gate *gate)
{
    return gate->function && strcmp(gate->function, "*") == 0;
}

/* A named function answers for its callees' costs, but not for their calls. */
static bool uses_total(const struct gate *gate)
{
    return gate->weight.metric != METRIC_CALLS && !is_each(gate);
}

static bool exceeds(const struct gate *gate, const struct change *change)
{
    return change->verdict == VERDICT_MORE && gate_limit_is_exceeded(&gate->limit, change);
}

/* One gate at work. */
struct trial {
    struct gate *gate;
    const struct diff *diff;
    struct arena *arena;
    struct change *changes; /* of its quantity, for each cell */
    bool *is_over_limit;    /* for each row of a function */
    const char *subject;    /* the name of the function that rose most, or NULL for the whole */
};

static const struct change *judged_change(const struct trial *trial, size_t row)
{
    return &trial->changes[uses_total(trial->gate) ? total_cell(row) : self_cell(row)];
}

static bool is_gated(const struct trial *trial, const bool *named, size_t row)
{
    const struct rows *rows = trial->diff->rows;
    if (named)
        return named[row_frame(rows, row)];
    return metric_is_exact(trial->gate->weight.metric) ||
           judged_change(trial, row)->values[AFTER] >=
               least_time_share * trial->changes[total_cell(ROOT_NODE)].values[AFTER];
}

static bool is_worse(const struct gate *gate, const struct change *change, const struct change *other)
{
    if (exceeds(gate, change) != exceeds(gate, other))
        return exceeds(gate, change);
    if (change_is_real(change) != change_is_real(other))
        return change->verdict == VERDICT_MORE || other->verdict == VERDICT_LESS;
    return change_difference(change) > change_difference(other);
}

/* Namesakes are judged one by one. */
static bool try_functions(struct trial *trial, const bool *named, struct error *error)
{
    struct gate *gate = trial->gate;
    const struct rows *rows = trial->diff->rows;
    for (size_t row = rows->view->node_count; row < rows->count; row++) {
        if (!is_gated(trial, named, row) ||
            (gate->weight.metric == METRIC_CALLS && !row_is_counted(rows, row)))
            continue;
        if (named && !metric_is_exact(gate->weight.metric) && rows->facts[row].lacks_time)
            return fail(error, "Record every run with samples and debug information, or gate on a caller.",
                        "--fail-on '%s': some run has no time for '%s'", gate->text, gate->function);
        const struct change *change = judged_change(trial, row);
        trial->is_over_limit[row] = exceeds(gate, change);
        if (!trial->subject || is_worse(gate, change, &gate->change)) {
            gate->change = *change;
            trial->subject = row_function(rows, row)->name;
        }
    }
    return trial->subject || !named ||
           fail(error,
                "Only a function that has hooks on both sides has counts to compare. For a library function, "
                "add --library-calls.",
                "--fail-on '%s': a side has no count of '%s'", gate->text, gate->function);
}

static void consider_fault(struct gate *gate, uint32_t node, const struct change *change)
{
    size_t at = gate->fault_count;
    while (at > 0 && change_difference(change) > change_difference(&gate->faults[at - 1].change))
        at--;
    if (at == FAULTS_MAX)
        return;
    gate->fault_count = least_number(gate->fault_count + 1, FAULTS_MAX);
    memmove(&gate->faults[at + 1], &gate->faults[at], (gate->fault_count - at - 1) * sizeof(*gate->faults));
    gate->faults[at] = (struct fault){node, *change};
}

/* A path answers for its total if that rose and no callee's did, and otherwise for its own part. */
static const struct change *own_rise(const struct trial *trial, uint32_t node)
{
    const struct view *view = &trial->diff->upright.view;
    const struct change *self = &trial->changes[self_cell(node)], *total = &trial->changes[total_cell(node)];
    if (self->verdict == VERDICT_MORE || total->verdict != VERDICT_MORE ||
        metric_is_exact(trial->gate->weight.metric))
        return self;
    for (uint32_t child = node + 1; child < view->places[node].end; child = view->places[child].end)
        if (trial->changes[total_cell(child)].verdict == VERDICT_MORE)
            return self;
    return total;
}

/* A rise that is spread over many paths may be above the noise on none, and then the greatest are given. */
static void find_faults(struct trial *trial)
{
    struct gate *gate = trial->gate;
    const struct rows *rows = trial->diff->rows;
    gate->faults = arena_allocate(trial->arena, FAULTS_MAX, sizeof(*gate->faults));
    for (int is_strict = 1; is_strict >= 0 && !gate->fault_count; is_strict--) {
        uint32_t covered_until = gate->function ? 0 : rows->view->node_count;
        for (uint32_t node = 1; node < rows->view->node_count; node++) {
            uint32_t row = rows->function_rows[node];
            if (row != NO_ROW && trial->is_over_limit[row] && node >= covered_until)
                covered_until = uses_total(gate) ? rows->view->places[node].end : node + 1;
            const struct change *change = own_rise(trial, node);
            if (node < covered_until &&
                (is_strict ? change->verdict == VERDICT_MORE : change_difference(change) > 0))
                consider_fault(gate, node, change);
        }
    }
}

const char *gate_describe_change(struct arena *arena, const struct gate *gate, const struct diff *diff,
                                 const struct change *change)
{
    struct number values[SIDE_COUNT];
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        values[side] = diff_is_share(diff, gate->weight.metric)
                           ? format_fraction(change->values[side])
                           : format_weight(&gate->weight, change->values[side]);
    if (!change_is_real(change) && (change->ratio > wildest_ratio || change_is_open(change)))
        return arena_print(arena, "%s to %s", values[BEFORE].text, values[AFTER].text);
    return arena_print(arena, "%s to %s (%s)", values[BEFORE].text, values[AFTER].text,
                       diff_format_change(change).text);
}

/* A sum can stay within its limit while a part of it does not. */
static const char *note_hidden_rises(const struct trial *trial)
{
    const struct rows *rows = trial->diff->rows;
    size_t count = 0;
    for (size_t row = rows->view->node_count; row < rows->count; row++)
        count += is_gated(trial, NULL, row) && exceeds(trial->gate, &trial->changes[self_cell(row)]);
    if (!count)
        return "";
    return arena_print(trial->arena, " %s function%s rose by more, which --fail-on '%s:*%s' would catch.",
                       format_count(count).text, plural(count), trial->gate->quantity,
                       strrchr(trial->gate->text, '='));
}

static const char *note_uncertainty(const struct trial *trial)
{
    const struct change *change = &trial->gate->change;
    if (change_is_real(change) || change->is_exact)
        return "";
    if (change_is_open(change))
        return " A run ended unseen, so some of its time is unknown.";
    if (change->detectable <= gate_limit_fraction(&trial->gate->limit, change))
        return " That is within the noise.";
    if (isinf(change->detectable))
        return " That is too little to be judged.";
    return arena_print(trial->arena, " That is within the noise, which hides any rise below %s.",
                       diff_format_ratio(1 + change->detectable).text);
}

/* The figures are over the limit but within the noise, or there are too few runs to see a rise of
 * that size. */
static bool is_undecided(const struct gate *gate, const struct diff *diff)
{
    const struct change *change = &gate->change;
    if (gate->failed || change->is_exact || change->verdict == VERDICT_LESS)
        return false;
    if (change_is_open(change))
        return true;
    if (diff_least_factor(diff, gate->weight.metric) > 1 &&
        change->detectable > gate_limit_fraction(&gate->limit, change))
        return true;
    return change->verdict == VERDICT_SAME && gate_limit_is_exceeded(&gate->limit, change);
}

/* Of the functions that are over the limit, the gate's change is the greatest. */
static const char *note_failure(const struct trial *trial)
{
    const struct gate *gate = trial->gate;
    size_t count = 0;
    for (size_t row = 0; row < trial->diff->rows->count; row++)
        count += trial->is_over_limit[row];
    const char *others = count > 1 ? arena_print(trial->arena, " In all, %s functions are over the limit.",
                                                 format_count(count).text)
                                   : "";
    if (!is_each(gate) || gate->weight.metric != METRIC_CALLS || gate->limit.amount_text ||
        gate->limit.fraction == 0 || trial->diff->settings.normalisation != NORMALISE_ABSOLUTE ||
        change_difference(&gate->change) > FEW_CALLS)
        return others;
    return arena_print(trial->arena, "%s To allow up to %d more calls of each function, write '%s,+%d'.",
                       others, FEW_CALLS, gate->text, FEW_CALLS);
}

/* "the overall time", "the total time of `parse`". */
static const char *name_subject(const struct trial *trial)
{
    const struct gate *gate = trial->gate;
    if (!trial->subject)
        return arena_print(trial->arena, "%s %s", gate->weight.unit == UNIT_COUNT ? "all" : "the overall",
                           gate->weight.meaning);
    return arena_print(trial->arena, "the %s",
                       diff_name_quantity(trial->arena, &gate->weight, uses_total(gate), trial->subject));
}

static void conclude(struct trial *trial)
{
    struct gate *gate = trial->gate;
    gate->failed = exceeds(gate, &gate->change);
    gate->undecided = is_undecided(gate, trial->diff);
    if (gate->failed)
        find_faults(trial);
    if (is_each(gate) && gate->change.is_exact && gate->change.verdict != VERDICT_MORE) {
        gate->outcome = arena_print(trial->arena, "--fail-on %s passed: no function has more %s.", gate->text,
                                    gate->weight.meaning);
        return;
    }
    const char *word = gate->failed ? "FAILED" : gate->undecided ? "UNDECIDED" : "passed";
    const char *note = gate->failed ? note_failure(trial) : gate->function ? "" : note_hidden_rises(trial);
    gate->outcome = arena_print(
        trial->arena, "--fail-on %s %s: %s went from %s.%s%s", gate->text, word, name_subject(trial),
        gate_describe_change(trial->arena, gate, trial->diff, &gate->change), note_uncertainty(trial), note);
}

static bool judge_gate(struct gate *gate, const struct diff *diff, struct arena *arena, struct error *error)
{
    if (!find_weight(gate, diff, arena, error) || !read_amount(gate, diff, error) ||
        !check_runs(gate, diff, error))
        return false;
    bool is_named = gate->function && !is_each(gate);
    SCOPED_FREE bool *named =
        is_named ? diff_find_function(&diff->upright.view, "--fail-on", gate->function, error) : NULL;
    if (is_named && !named)
        return false;
    bool needs_calls = !metric_is_exact(gate->weight.metric) && diff_knows(diff, METRIC_CALLS);
    SCOPED_FREE struct change *calls =
        needs_calls ? compare_metric(diff->rows, METRIC_CALLS, NULL, NULL) : NULL;
    struct trial trial = {.gate = gate,
                          .diff = diff,
                          .arena = arena,
                          .changes = compare_metric(diff->rows, gate->weight.metric, calls, named),
                          .is_over_limit = allocate(diff->rows->count, sizeof(bool))};
    gate->change = trial.changes[total_cell(ROOT_NODE)];
    bool succeeded = !gate->function || try_functions(&trial, named, error);
    if (succeeded)
        conclude(&trial);
    free(trial.changes);
    free(trial.is_over_limit);
    return succeeded;
}

bool gates_judge(struct gates *gates, const struct diff *diff, struct error *error)
{
    for (size_t i = 0; i < gates->count; i++)
        if (!judge_gate(&gates->items[i], diff, &gates->arena, error))
            return false;
    return true;
}

bool gates_failed(const struct gates *gates)
{
    for (size_t i = 0; i < gates->count; i++)
        if (gates->items[i].failed)
            return true;
    return false;
}

static int severity(const struct gate *gate)
{
    return gate->failed ? 2 : gate->undecided;
}

const struct gate **gates_worst_first(struct arena *arena, const struct gates *gates)
{
    const struct gate **sorted = arena_allocate(arena, gates->count, sizeof(const struct gate *));
    size_t count = 0;
    for (int wanted = 2; wanted >= 0; wanted--)
        for (size_t i = 0; i < gates->count; i++)
            if (severity(&gates->items[i]) == wanted)
                sorted[count++] = &gates->items[i];
    return sorted;
}

void gates_deinit(struct gates *gates)
{
    free(gates->items);
    arena_deinit(&gates->arena);
}
