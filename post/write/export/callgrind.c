/* Callgrind's format: each function's own costs, and the count and cost of its calls to each other one.
 *
 * Readers take a function's inclusive cost to be the sum over the calls to it. So only outermost calls carry
 * a cost, and the outermost functions have a caller too. */
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/call_sites.h"
#include "post/write/export/metrics.h"
#include "post/write/writer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_CALLEE UINT32_MAX
#define UNKNOWN_NAME "???"

/* What a function spent at one line: by itself, or in calls to `callee`. */
struct cost {
    uint32_t function, callee, line;
    uint64_t calls;
    uint64_t values[METRIC_NAME_COUNT];
    bool has_moved; /* some of its calls, to their own lines */
};

struct graph_function {
    const char *name, *file, *module;
    uint32_t line;
    bool is_used;
    bool is_called;
    uint64_t total, incoming, outgoing; /* weights: the true one, and those of the costs that are written */
};

struct callgrind {
    FILE *out;
    const struct view *view;
    bool keeps_uncounted;
    bool has_spread_costs; /* see move_to_sites */
    struct arena arena;
    struct columns columns;           /* the weight first, since readers sort by that */
    struct graph_function *functions; /* for each frame, and then `recursion` */
    uint32_t recursion;               /* the caller of folded calls, where that is unknown */
    struct cost *costs;
    size_t cost_count, cost_capacity;
    struct map costs_by_key;
    struct map name_ids; /* by kind and text */
};

static struct cost *find_cost(struct callgrind *file, uint32_t function, uint32_t callee, uint32_t line)
{
    const uint32_t key[] = {function, callee, line};
    uint32_t index =
        map_intern(&file->costs_by_key, hash_bytes(key, sizeof(key), 0), (uint32_t)file->cost_count);
    if (index == file->cost_count) {
        APPEND_TO(file->costs, file->cost_count, file->cost_capacity,
                  (struct cost){.function = function, .callee = callee, .line = line});
        file->functions[function].is_used = true;
    }
    return &file->costs[index];
}

/* The cost of the function and line that a node stands for. */
static struct cost *cost_at(struct callgrind *file, uint32_t node, uint32_t callee)
{
    const struct view *view = file->view;
    if (view_is_above_calls(view, node))
        return find_cost(file, ROOT_FRAME, callee, 0);
    if (view_is_line_of_parent(view, node))
        return find_cost(file, view->nodes[view->nodes[node].parent].frame, callee,
                         view_line_in_parent(view, node));
    return find_cost(file, view->nodes[node].frame, callee, view_frame(view, node)->line);
}

static void add_values(const struct callgrind *file, struct cost *cost, const struct measures *measures)
{
    for (size_t i = 0; i < file->columns.count; i++)
        saturating_add_to(&cost->values[i], measures->values[file->columns.items[i].metric]);
}

/* A folded call was made by its node's function, or by any that was counted below. */
static void add_folded_calls(struct callgrind *file, uint32_t node, uint64_t folded)
{
    const struct node *at = &file->view->nodes[node];
    bool called_itself =
        view_total_value(file->view, node, METRIC_CALLS) == at->measures.values[METRIC_CALLS];
    struct cost *cost =
        called_itself ? cost_at(file, node, at->frame) : find_cost(file, file->recursion, at->frame, 0);
    saturating_add_to(&cost->calls, folded);
}

static void add_call(struct callgrind *file, uint32_t node, bool is_outermost)
{
    const struct node *at = &file->view->nodes[node];
    uint64_t calls = frame_is_function(view_frame(file->view, node))
                         ? at->measures.values[measures_count_metric(&at->measures)]
                         : 0;
    uint64_t folded = least_number(at->measures.values[METRIC_FOLDED], calls);
    struct cost *cost = cost_at(file, at->parent, at->frame);
    saturating_add_to(&cost->calls, calls - folded);
    if (is_outermost) {
        const struct measures total = view_total(file->view, node);
        add_values(file, cost, &total);
        file->functions[at->frame].total += file->view->places[node].total_weight;
    }
    if (folded)
        add_folded_calls(file, node, folded);
}

/* The calls from one function to another, and the part of them that has call sites. */
struct edge {
    struct cost whole, placed, moved;
};

/* What a site has of its edge. It has no calls if it cannot be written on its own line. */
static struct cost cost_of_site(struct callgrind *file, const struct call_site *site)
{
    const struct frames *frames = &file->view->profile->frames;
    const struct function *calls = &site->calls;
    const struct frame_site *place = calls->frame->site;
    const struct frame *caller = &frames->items[calls->caller];
    struct cost cost = {calls->caller, site->callee, .line = place->line};
    if (!place->line || place->caller_id != caller->id ||
        strcmp(or_empty(place->file), or_empty(caller->file)) != 0)
        return cost;
    const uint64_t *values = calls->measures.values;
    bool has_folded = cost.function == cost.callee && !file->functions[file->recursion].is_used;
    cost.calls = saturating_subtract(values[measures_count_metric(&calls->measures)],
                                     has_folded ? 0 : values[METRIC_FOLDED]);
    if (cost.calls)
        add_values(file, &cost, &calls->total);
    return cost;
}

static void add_cost(const struct callgrind *file, struct cost *into, const struct cost *from)
{
    saturating_add_to(&into->calls, from->calls);
    for (size_t i = 0; i < file->columns.count; i++)
        saturating_add_to(&into->values[i], from->values[i]);
}

/* A cost needs a call to bear it. So when all calls have sites, those also get the costs that have none, in
 * proportion to their weight. */
static void spread_rest(struct callgrind *file, struct cost *cost, const struct edge *edge)
{
    bool is_last = edge->moved.calls + cost->calls == edge->whole.calls;
    double share = edge->placed.values[0] ? (double)cost->values[0] / (double)edge->placed.values[0] : 0;
    for (size_t i = 0; i < file->columns.count; i++) {
        uint64_t rest = saturating_subtract(edge->whole.values[i], edge->placed.values[i]);
        cost->values[i] = is_last ? UINT64_MAX : saturating_add(cost->values[i], scale_number(rest, share));
        file->has_spread_costs |= rest && cost->calls != edge->whole.calls;
    }
}

/* Calls start out on the first line of their caller, and stay there if much of their weight has no site. */
static void move_to_sites(struct callgrind *file)
{
    enum { LEAST_PLACED_PERCENT = 90 };
    SCOPED(call_sites_deinit) struct call_sites sites;
    call_sites_init(&sites, file->view, NULL, false);
    SCOPED_FREE struct edge *edges = allocate(sites.count, sizeof(*edges));
    SCOPED(map_deinit) struct map by_ends = {0};
    for (size_t step = 0; step < 2 * sites.count; step++) {
        struct cost cost = cost_of_site(file, &sites.items[step < sites.count ? step : step - sites.count]);
        if (!cost.calls)
            continue;
        struct edge *edge =
            &edges[map_intern(&by_ends, pair_key(cost.function, cost.callee), (uint32_t)by_ends.count)];
        struct cost *first = find_cost(file, cost.function, cost.callee,
                                       file->view->profile->frames.items[cost.function].line);
        if (step < sites.count) {
            edge->whole = *first;
            add_cost(file, &edge->placed, &cost);
            continue;
        }
        bool are_all_placed = edge->placed.calls == edge->whole.calls;
        if (edge->placed.calls > edge->whole.calls ||
            (are_all_placed && cost.calls != edge->whole.calls &&
             edge->placed.values[0] < edge->whole.values[0] / 100 * LEAST_PLACED_PERCENT))
            continue;
        if (are_all_placed)
            spread_rest(file, &cost, edge);
        first->calls -= cost.calls;
        for (size_t i = 0; i < file->columns.count; i++) {
            cost.values[i] = least_number(cost.values[i], edge->whole.values[i] - edge->moved.values[i]);
            first->values[i] -= cost.values[i];
        }
        first->has_moved = true;
        add_cost(file, &edge->moved, &cost);
        add_cost(file, find_cost(file, cost.function, cost.callee, cost.line), &cost);
    }
}

static int compare_costs(const void *left, const void *right)
{
    const struct cost *a = left;
    const struct cost *b = right;
    if (a->function != b->function)
        return compare_numbers(a->function, b->function);
    return a->callee != b->callee ? compare_numbers(b->callee, a->callee) : compare_numbers(a->line, b->line);
}

static void collect_costs(struct callgrind *file)
{
    const struct view *view = file->view;
    SCOPED_FREE struct outermost *outermost = find_outermost_nodes(view);
    for (uint32_t i = 0; i < view->node_count; i++) {
        add_values(file, cost_at(file, i, NO_CALLEE), &view->nodes[i].measures);
        if (!view_is_above_calls(view, i) && !view_is_line_of_parent(view, i))
            add_call(file, i, outermost[i].of_all);
    }
    move_to_sites(file);
    qsort(file->costs, file->cost_count, sizeof(*file->costs), compare_costs);
}

/* Readers skip the spaces that start a name, and take an empty one for a reference. */
static const char *spell_name(struct arena *arena, const char *name)
{
    if (!name || !*name)
        return UNKNOWN_NAME;
    name = text_escape(arena, name, "");
    return *name == ' ' ? arena_print(arena, "\\x20%s", name + 1) : name;
}

/* callgrind_annotate 3.19 takes its working folder off the path of a caller but not of a callee, and so makes
 * two functions of one. This spelling of the path starts with no folder's name. */
static const char *spell_path(struct arena *arena, const char *path)
{
    return spell_name(arena, path && *path == '/' ? arena_print(arena, "/.%s", path) : path);
}

static uint64_t hash_name(const struct graph_function *function)
{
    return hash_text(function->name, hash_text(function->file, 0));
}

/* Readers know a function by its file and name, so namesakes get their parameters, or else a number. */
static void tell_namesakes_apart(struct callgrind *file)
{
    const struct frame *frames = file->view->profile->frames.items;
    SCOPED(map_deinit) struct map firsts = {0}, taken = {0};
    for (uint32_t i = 1; i < file->recursion; i++) {
        uint32_t first =
            file->functions[i].is_used ? map_intern(&firsts, hash_name(&file->functions[i]), i) : i;
        if (first == i)
            continue;
        file->functions[first].name = spell_name(&file->arena, frames[first].full_name);
        file->functions[i].name = spell_name(&file->arena, frames[i].full_name);
    }
    for (uint32_t i = 0; i <= file->recursion; i++) {
        struct graph_function *function = &file->functions[i];
        while (function->is_used && map_intern(&taken, hash_name(function), i) != i)
            function->name = arena_print(&file->arena, "%s #%u", function->name, i);
    }
}

static void name_functions(struct callgrind *file)
{
    for (uint32_t i = 0; i <= file->recursion; i++) {
        struct graph_function *function = &file->functions[i];
        if (!function->is_used)
            continue;
        bool is_frame = i != ROOT_FRAME && i != file->recursion;
        const struct frame *frame = &file->view->profile->frames.items[is_frame ? i : ROOT_FRAME];
        function->name = is_frame          ? spell_name(&file->arena, file->view->names[i])
                         : i == ROOT_FRAME ? "[all]"
                                           : "[recursion]";
        function->file = spell_path(&file->arena, frame->file);
        function->module = spell_name(&file->arena, frame->module);
        function->line = frame->line;
    }
    tell_namesakes_apart(file);
}

/* callgrind_annotate adds the cost of "calls=0" to the caller's own. */
static bool is_written(const struct callgrind *file, const struct cost *cost)
{
    return cost->callee == NO_CALLEE || cost->calls || (file->keeps_uncounted && !cost->has_moved);
}

/* Counts the functions whose inclusive cost a reader cannot work out from the calls that are written. */
static size_t count_short_totals(struct callgrind *file)
{
    for (const struct cost *cost = file->costs; cost < file->costs + file->cost_count; cost++) {
        if (!is_written(file, cost))
            continue;
        file->functions[cost->function].outgoing += cost->values[0];
        if (cost->callee != NO_CALLEE) {
            file->functions[cost->callee].incoming += cost->values[0];
            file->functions[cost->callee].is_called = true;
        }
    }
    size_t count = 0;
    for (const struct graph_function *at = file->functions + 1; at < file->functions + file->recursion; at++)
        count += (at->is_called ? at->incoming : at->outgoing) != at->total;
    return count;
}

enum name_kind { NAME_OF_MODULE, NAME_OF_FILE, NAME_OF_FUNCTION };

/* Every name gets a number, so that one which starts like "(1)" is safe. */
static void print_name(struct callgrind *file, const char *key, enum name_kind kind, const char *name)
{
    uint32_t next = (uint32_t)file->name_ids.count + 1;
    uint32_t id = map_intern(&file->name_ids, hash_text(name, kind), next);
    fprintf(file->out, "%s=(%u)%s%s\n", key, id, id == next ? " " : "", id == next ? name : "");
}

static void print_values(const struct callgrind *file, const uint64_t *values)
{
    for (size_t i = 0; i < file->columns.count; i++)
        fprintf(file->out, " %" PRIu64, values[i]);
    fputc('\n', file->out);
}

static void print_cost(struct callgrind *file, const struct cost *cost)
{
    if (cost->callee != NO_CALLEE) {
        const struct graph_function *caller = &file->functions[cost->function];
        const struct graph_function *callee = &file->functions[cost->callee];
        if (strcmp(callee->module, caller->module) != 0)
            print_name(file, "cob", NAME_OF_MODULE, callee->module);
        if (strcmp(callee->file, caller->file) != 0)
            print_name(file, "cfi", NAME_OF_FILE, callee->file);
        print_name(file, "cfn", NAME_OF_FUNCTION, callee->name);
        fprintf(file->out, "calls=%" PRIu64 " %u\n", cost->calls, callee->line);
    }
    fprintf(file->out, "%u", cost->line);
    print_values(file, cost->values);
}

static void print_costs(struct callgrind *file)
{
    for (const struct cost *cost = file->costs; cost < file->costs + file->cost_count; cost++) {
        const struct graph_function *function = &file->functions[cost->function];
        if (cost == file->costs || cost->function != cost[-1].function) {
            fputc('\n', file->out);
            print_name(file, "ob", NAME_OF_MODULE, function->module);
            print_name(file, "fl", NAME_OF_FILE, function->file);
            print_name(file, "fn", NAME_OF_FUNCTION, function->name);
        }
        if (is_written(file, cost))
            print_cost(file, cost);
    }
}

/* An event's name is a letter and then letters or digits: "alloc_space" gives "AllocSpace". */
static const char *name_event(struct arena *arena, const struct metric_column *column)
{
    char *name = arena_allocate(arena, strlen(column->name) + 1, 1);
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)column->name; *at; at++) {
        bool starts_word = !length || !isalnum(at[-1]);
        if (length ? isalnum(*at) : isalpha(*at))
            name[length++] = (char)(starts_word ? toupper(*at) : *at);
    }
    return arena_print(arena, "%s%s", *name ? name : "Amount",
                       strcmp(column->unit, "nanoseconds") == 0 ? "Ns" : "");
}

static void print_header(struct callgrind *file, const char *shortfall, const char *unknown_times)
{
    struct arena *arena = &file->arena;
    const struct view *view = file->view;
    fprintf(file->out, "# callgrind format\nversion: 1\ncreator: iflame " IFLAME_VERSION "\ncmd: %s\n",
            spell_name(arena, profile_title(view->profile)));
    if (view->settings.selection)
        fprintf(file->out, "desc: Selection: %s\n", spell_name(arena, view->settings.selection));
    if (has_estimated_times(view))
        fputs("desc: Note: " ESTIMATED_TIMES_COMMENT "\n", file->out);
    if (file->has_spread_costs)
        fputs("desc: Note: where lines call the same function, some of their inclusive costs are estimates\n",
              file->out);
    if (unknown_times)
        fprintf(file->out, "desc: Note: " UNKNOWN_TIMES_COMMENT "\ndesc: %s\n",
                spell_name(arena, unknown_times));
    if (shortfall)
        fprintf(file->out, "desc: Warning: %s\n", shortfall);
    fputs("positions: line\n", file->out);

    const char *events = NULL;
    for (const struct metric_column *at = file->columns.items; at < file->columns.items + file->columns.count;
         at++) {
        const char *name = name_event(arena, at);
        fprintf(file->out, "event: %s : %s (%s)\n", name, spell_name(arena, at->name),
                column_whole_unit(arena, at));
        events = arena_join(arena, events, " ", name);
    }
    struct cost summary = {0};
    add_values(file, &summary, &view->sums);
    fprintf(file->out, "events: %s\nsummary:", events);
    print_values(file, summary.values);
}

static void put_weight_first(struct columns *columns)
{
    const struct metric_column weight = columns->items[columns->weight];
    memmove(columns->items + 1, columns->items, columns->weight * sizeof(weight));
    columns->items[0] = weight;
    columns->weight = 0;
}

bool write_callgrind(FILE *out, const struct view *view, const struct write_options *options,
                     struct error *error)
{
    (void)error;
    struct callgrind file = {.out = out,
                             .view = view,
                             .keeps_uncounted = options->uncounted_calls,
                             .recursion = view->profile->frames.count};
    file.columns = list_columns(&file.arena, view);
    put_weight_first(&file.columns);
    file.functions = arena_allocate(&file.arena, (size_t)file.recursion + 1, sizeof(*file.functions));
    collect_costs(&file);
    name_functions(&file);

    size_t short_totals = count_short_totals(&file);
    const char *shortfall = NULL;
    if (short_totals)
        shortfall = arena_print(&file.arena,
                                "calls that were not counted are left out, so the inclusive cost of %s "
                                "function%s is incomplete; self costs are whole",
                                format_count(short_totals).text, plural(short_totals));
    if (shortfall && options->notices)
        profile_notice(options->notices, NOTICE_WARNING,
                       "--callgrind: %s. For KCachegrind, add --uncounted-calls.", shortfall);
    print_header(&file, shortfall, note_unknown_times(&file.arena, view, options, "--callgrind"));
    print_costs(&file);

    free(file.costs);
    map_deinit(&file.costs_by_key);
    map_deinit(&file.name_ids);
    arena_deinit(&file.arena);
    return true;
}
