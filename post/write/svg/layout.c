#include "post/write/svg/layout.h"

#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    NARROWEST = 2,       /* pixels */
    READABLE_WIDTH = 24, /* pixels */
    LONGEST_CYCLE = 8,   /* of functions that call each other, for a band */
    SHORTEST_BAND = 8,
    FEWEST_ROWS = 12, /* that are kept however narrow their frames */
    MOST_ROWS = 150,
    MOST_BOXES = 6000,
};

static void add_box(struct layout *layout, struct box box)
{
    APPEND_TO(layout->boxes, layout->box_count, layout->box_capacity, box);
}

static uint32_t count_siblings(const struct outline *outline, uint32_t entry)
{
    uint32_t count = 0;
    for (; entry; entry = outline->entries[entry].next_sibling)
        count++;
    return count;
}

static void place_children(struct layout *layout, const struct outline *outline, struct box parent)
{
    const struct entry *entries = outline->entries;
    const struct entry *above = &entries[parent.entry];
    uint32_t child_count = count_siblings(outline, above->first_child);
    struct box box = {.entry = above->first_child, .depth = parent.depth + 1, .x = parent.x};
    double right = parent.x + parent.width;
    for (; box.entry; box.entry = entries[box.entry].next_sibling) {
        box.weight = entries[box.entry].weight;
        /* Within a frame that weighs nothing there are no proportions to keep. */
        box.width = parent.weight ? parent.width * (double)box.weight / (double)parent.weight
                                  : parent.width / child_count;
        if (box.width < NARROWEST)
            break;
        struct box placed = box;
        /* Unknown time lies at the right end of a frame, so the children that hold it go there. */
        if (entries[box.entry].unknown)
            placed.x = right -= box.width;
        else
            box.x += box.width;
        add_box(layout, placed);
    }

    box.grouped = count_siblings(outline, box.entry) + above->omitted;
    box.weight = above->omitted_weight;
    for (; box.entry; box.entry = entries[box.entry].next_sibling)
        saturating_add_to(&box.weight, entries[box.entry].weight);
    box.entry = parent.entry;
    box.width = parent.weight ? parent.width * (double)box.weight / (double)parent.weight : parent.width;
    if (box.grouped && box.width >= 1)
        add_box(layout, box);
}

/* Returns a hash of each level's labels, which is 0 where it has none. The caller frees the array. */
static uint64_t *hash_levels(const struct layout *layout, const struct outline *outline, uint32_t count)
{
    uint64_t *hashes = allocate(count, sizeof(*hashes));
    for (const struct box *box = layout->boxes; box < layout->boxes + layout->box_count; box++) {
        if (box->grouped || box->width < READABLE_WIDTH)
            continue;
        uint32_t node = outline->entries[box->entry].node;
        uint64_t calls;
        struct number label = format_short_count(view_calls(outline->view, node, &calls) ? calls : 0);
        uint64_t seed = hashes[box->depth] + view_frame(outline->view, node)->id;
        hashes[box->depth] = hash_text(label.text, seed) | 1;
    }
    return hashes;
}

/* How many levels from `first` on can go because the cycle above them is seen again after them. */
static uint32_t count_repeats(const uint64_t *hashes, uint32_t count, uint32_t first)
{
    for (uint32_t cycle = 1; cycle <= LONGEST_CYCLE && cycle <= first; cycle++) {
        uint32_t end = first;
        while (end < count && hashes[end] && hashes[end] == hashes[end - cycle])
            end++;
        if (end - first >= SHORTEST_BAND + cycle)
            return end - first - cycle;
    }
    return 0;
}

static void find_bands(struct layout *layout, const struct outline *outline)
{
    uint32_t count = layout->boxes[layout->box_count - 1].depth + 1;
    SCOPED_FREE uint64_t *hashes = hash_levels(layout, outline, count);
    for (uint32_t depth = 0, row = 0; depth < count; row++) {
        struct band band = {depth, count_repeats(hashes, count, depth), row, .left = GRAPH_WIDTH};
        depth += band.count ? band.count : 1;
        if (band.count)
            APPEND_TO(layout->bands, layout->band_count, layout->band_capacity, band);
    }
}

static uint32_t band_end(const struct band *band)
{
    return band->first + band->count;
}

/* Gives each box its row, and drops those that a band stands for. */
static void assign_rows(struct layout *layout)
{
    size_t kept = 0;
    size_t bands_passed = 0;
    uint32_t rows_saved = 0;
    for (size_t i = 0; i < layout->box_count; i++) {
        struct box box = layout->boxes[i];
        while (bands_passed < layout->band_count && box.depth >= band_end(&layout->bands[bands_passed]))
            rows_saved += layout->bands[bands_passed++].count - 1;
        struct band *band = bands_passed < layout->band_count ? &layout->bands[bands_passed] : NULL;
        if (band && box.depth >= band->first) {
            band->left = fmin(band->left, box.x);
            band->right = fmax(band->right, box.x + box.width);
            continue;
        }
        box.row = box.depth - rows_saved;
        layout->boxes[kept++] = box;
    }
    layout->box_count = kept;
}

/* Ends the picture where only thin towers go on, or where it would grow too large. */
static void trim_rows(struct layout *layout)
{
    uint32_t limit = FEWEST_ROWS;
    for (const struct box *box = layout->boxes; box < layout->boxes + layout->box_count; box++) {
        if (box->width >= READABLE_WIDTH && box->row + 3 > limit)
            limit = box->row + 3;
    }
    if (limit > MOST_ROWS)
        limit = MOST_ROWS;
    if (layout->box_count > MOST_BOXES && layout->boxes[MOST_BOXES].row < limit)
        limit = layout->boxes[MOST_BOXES].row;

    for (; layout->boxes[layout->box_count - 1].row >= limit; layout->box_count--)
        layout->goes_deeper = true;
    layout->row_count = layout->boxes[layout->box_count - 1].row + 1;
}

void layout_init(struct layout *layout, const struct outline *outline)
{
    *layout = (struct layout){0};
    add_box(layout, (struct box){.weight = outline->entries[0].weight, .width = GRAPH_WIDTH});
    for (size_t i = 0; i < layout->box_count; i++) {
        if (!layout->boxes[i].grouped)
            place_children(layout, outline, layout->boxes[i]);
    }
    find_bands(layout, outline);
    assign_rows(layout);
    trim_rows(layout);
}

void layout_deinit(struct layout *layout)
{
    free(layout->boxes);
    free(layout->bands);
}
