/* The METRICS record, which names a file's columns, and the TREE and SITE_TREE records, which have values in
 * those columns.
 *
 * A tree is a list of nodes. Each has how many nodes lie between it and its parent, its frame, a mask of
 * the known columns, a mask of those that are not 0, twice its marks plus 1 if it has durations, the
 * values that are not 0, and the durations. Durations are the shortest, the difference to the longest, and
 * a list of steps: the positions skipped, and then twice the calls, or 1 and a 32-bit float. */
#include "post/formats/saved/records.h"
#include "post/support/text.h"
#include "runtime/trace_format.h"

#include <math.h>

enum { NODE_SIZE_LEAST = 5, STEP_SIZE_LEAST = 2, REAL_CALLS = 1, WHOLE_CALLS_MAX = 1 << 24 };
enum { LONGEST_SITE_TEXTS = 4 * SAVED_SHARED_TEXT_MAX };

void save_metrics(struct saving *saving)
{
    pack_number(&saving->body, METRIC_COUNT);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        pack_text(&saving->body, saved_metric_names[metric]);
    end_record(saving, SAVED_METRICS);
}

void load_saved_metrics(struct loading *loading, struct unpacker *body)
{
    loading->column_count = (uint32_t)unpack_at_most(body, SAVED_COLUMNS_MAX);
    for (uint32_t i = 0; i < loading->column_count; i++) {
        const char *name = unpack_text(body);
        enum metric metric = 0;
        while (metric < METRIC_COUNT && strcmp(saved_metric_names[metric], name) != 0)
            metric++;
        loading->columns[i] = metric;
    }
}

static void pack_calls(struct packer *packer, float calls)
{
    if (calls <= WHOLE_CALLS_MAX && calls == floorf(calls)) {
        pack_number(packer, 2 * (uint64_t)calls);
        return;
    }
    uint32_t bits;
    memcpy(&bits, &calls, sizeof(bits));
    pack_number(packer, REAL_CALLS);
    pack_fixed(packer, bits, sizeof(bits));
}

static float unpack_calls(struct unpacker *body)
{
    uint64_t number = unpack_number(body);
    float calls = (float)(number >> 1);
    if (number == REAL_CALLS)
        memcpy(&calls, &(uint32_t){(uint32_t)unpack_fixed(body, sizeof(calls))}, sizeof(calls));
    return unpack_require(body, calls >= 0 && calls <= 0x1p64F) ? calls : 0;
}

static void pack_durations(struct packer *packer, const struct distribution *durations)
{
    pack_number(packer, durations->shortest_ns);
    pack_number(packer, durations->longest_ns - durations->shortest_ns);
    pack_number(packer, durations->step_count);
    uint32_t next = trace_histogram_position(durations->shortest_ns);
    for (uint32_t i = 0; i < durations->step_count; i++) {
        pack_number(packer, durations->steps[i].position - next);
        pack_calls(packer, durations->steps[i].calls);
        next = durations->steps[i].position + 1;
    }
}

static struct distribution *unpack_durations(struct unpacker *body)
{
    uint64_t shortest_ns = unpack_number(body);
    uint64_t longest_ns = shortest_ns + unpack_at_most(body, UINT64_MAX - shortest_ns);
    uint32_t count = unpack_count(body, STEP_SIZE_LEAST);
    struct distribution *durations = allocate(1, sizeof(*durations) + count * sizeof(*durations->steps));
    durations->shortest_ns = shortest_ns;
    durations->longest_ns = longest_ns;
    uint32_t next = trace_histogram_position(shortest_ns);
    uint32_t last = trace_histogram_position(longest_ns);
    while (durations->step_count < count && unpack_require(body, next <= last)) {
        uint32_t position = next + (uint32_t)unpack_at_most(body, last - next);
        durations->steps[durations->step_count++] = (struct distribution_step){position, unpack_calls(body)};
        next = position + 1;
    }
    return durations;
}

static void pack_measures(struct packer *packer, const struct measures *measures)
{
    uint64_t present = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        present |= (uint64_t)(measures_know(measures, metric) && measures->values[metric]) << metric;
    pack_number(packer, measures->known);
    pack_number(packer, present);
    pack_number(packer, 2 * (uint64_t)measures->marks + (measures->durations != NULL));
    for (; present; present &= present - 1)
        pack_number(packer, measures->values[__builtin_ctzll(present)]);
    if (measures->durations)
        pack_durations(packer, measures->durations);
}

static struct measures unpack_measures(const struct loading *loading, struct unpacker *body)
{
    uint64_t known = unpack_number(body);
    uint64_t present = unpack_number(body);
    uint64_t marks = unpack_number(body);
    struct measures measures = {.marks = (uint16_t)(marks / 2)};
    unpack_require(body, (present & ~known) == 0);
    for (; known; known &= known - 1) {
        uint32_t column = (uint32_t)__builtin_ctzll(known);
        uint64_t value = present >> column & 1 ? unpack_number(body) : 0;
        if (unpack_require(body, column < loading->column_count) && loading->columns[column] < METRIC_COUNT)
            measures_record(&measures, loading->columns[column], value);
    }
    if (marks % 2)
        measures.durations = unpack_durations(body);
    return measures;
}

/* The caller, or 0 for no site; then the line, and the file unless it is the caller's. */
static void pack_site(struct saving *saving, const struct frame *frame)
{
    uint32_t caller = frame->site ? frames_site_caller(saving->frames, frame) : ROOT_FRAME;
    pack_number(&saving->body, saving->frame_numbers[caller]);
    if (!frame->site || !saving->frame_numbers[caller])
        return;
    const char *file = or_empty(frame->site->file);
    pack_number(&saving->body, frame->site->line);
    pack_text(&saving->body, strcmp(file, or_empty(saving->frames->items[caller].file)) == 0 ? "" : file);
}

/* A site gets a copy of its function's names, so a function with very long ones has no sites. */
static uint32_t unpack_site(struct loading *loading, struct unpacker *body, const struct loaded_frame *callee)
{
    struct frames *frames = &loading->profile->frames;
    uint64_t number = unpack_at_most(body, loading->frame_count - 1);
    uint32_t line = number ? (uint32_t)unpack_at_most(body, UINT32_MAX) : 0;
    const char *file = number ? unpack_text(body) : "";
    const struct frame *function = &frames->items[callee->frame];
    if (!number || !unpack_require(body, frame_is_function(function) && !loading->frames[number].is_line) ||
        strlen(function->name) + strlen(function->full_name) + strlen(or_empty(function->file)) >
            LONGEST_SITE_TEXTS)
        return callee->frame;
    return frames_intern_site(frames, callee->frame, loading->frames[number].frame, *file ? file : NULL,
                              line);
}

void save_tree(struct saving *saving, const struct tree *tree, enum saved_record type, bool with_spells)
{
    pack_number(&saving->body, tree->count - 1);
    for (uint32_t i = 1; i < tree->count; i++) {
        pack_number(&saving->body, i - 1 - tree->nodes[i].parent);
        pack_number(&saving->body,
                    saving->frame_numbers[frames_without_site(saving->frames, tree->nodes[i].frame)]);
        if (type == SAVED_SITE_TREE)
            pack_site(saving, &saving->frames->items[tree->nodes[i].frame]);
        pack_measures(&saving->body, &tree->nodes[i].measures);
    }
    if (with_spells)
        pack_spells(&saving->body, tree);
    end_record(saving, type);
}

/* Moves a node's time to a line below it. Its counts stay. */
static void split_off_line(struct tree *tree, uint32_t node, uint32_t line, struct measures *measures)
{
    uint32_t child = tree_child(tree, node, line);
    measures_add_time(&tree->nodes[child].measures, measures);
    measures_add_heap(&tree->nodes[child].measures, measures);
    tree->nodes[child].measures.marks |= measures->marks;
    for (enum metric metric = FIRST_TIME_METRIC; metric < METRIC_COUNT; metric++)
        measures->values[metric] = 0;
}

/* Returns the node that callees go under. */
static uint32_t add_node(struct tree *tree, uint32_t parent, const struct loaded_frame *frame,
                         struct measures *measures, const struct read_options *options)
{
    if (frame->is_line && !options->lines) {
        measures_add_time(&tree->nodes[parent].measures, measures);
        measures_add_heap(&tree->nodes[parent].measures, measures);
        return parent;
    }
    if (frame->is_line && !options->lines_are_added_back)
        tree->nodes[parent].measures.marks |= measures->marks & MARK_SELF_ESTIMATED;
    uint32_t node = tree_child(tree, parent, frame->frame);
    if (frame->line != ROOT_FRAME && measures->known >> FIRST_TIME_METRIC)
        split_off_line(tree, node, frame->line, measures);
    measures_add(&tree->nodes[node].measures, measures);
    return node;
}

static void load_tree(struct loading *loading, struct unpacker *body, struct tree *tree, bool has_sites)
{
    uint32_t count = unpack_count(body, NODE_SIZE_LEAST);
    SCOPED_FREE uint32_t *nodes = allocate(count + 1, sizeof(*nodes));
    for (uint32_t i = 1; i <= count && !body->failed; i++) {
        uint32_t parent = nodes[i - 1 - unpack_at_most(body, i - 1)];
        struct loaded_frame frame = *unpack_frame(loading, body);
        if (has_sites)
            frame.frame = unpack_site(loading, body, &frame);
        SCOPED(measures_deinit) struct measures measures = unpack_measures(loading, body);
        if (unpack_require(body, !frame.is_line || parent != ROOT_NODE))
            nodes[i] = add_node(tree, parent, &frame, &measures, loading->options);
    }
    if (loading->options->history && body->cursor.left > 0)
        unpack_spells(body, tree, nodes, count);
}

void load_saved_tree(struct loading *loading, struct unpacker *body)
{
    load_tree(loading, body, &loading->part->tree, false);
}

void load_saved_site_tree(struct loading *loading, struct unpacker *body)
{
    enum site_trees wanted = loading->options->site_trees;
    if (wanted == SITE_TREES_NONE)
        return;
    struct tree *tree = wanted == SITE_TREES_INSTEAD ? &loading->part->tree : &loading->part->site_tree;
    tree_deinit(tree);
    tree_init(tree);
    load_tree(loading, body, tree, true);
}
