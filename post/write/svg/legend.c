#include "post/write/svg/legend.h"

#include "post/view/fields.h"
#include "post/write/svg/colours.h"
#include "post/write/svg/describe.h"
#include "post/write/svg/document.h"
#include "post/write/svg/font.h"

enum { COLUMN_WIDTH = 7, BASELINE = 13, SWATCH_WIDTH = 18, HEAT_WIDTH = 58, GAP = 6 };

struct legend legend_for(const struct flame_graph *graph)
{
    const struct outline *outline = &graph->outline;
    const struct view *view = outline->view;
    struct legend legend = {
        .view = view, .has_lines = view_has_kind(view, FRAME_LINE), .height = LEGEND_LINE_HEIGHT};
    for (uint32_t i = 0; i < view->node_count; i++) {
        bool has_interval = view->places[i].sampled || view->settings.weight->metric == METRIC_SAMPLES;
        struct share share = has_interval ? width_share(view, i) : (struct share){0};
        legend.has_open |= view->nodes[i].measures.values[METRIC_OPEN] != 0;
        legend.has_uninstrumented |=
            view_uninstrumented(view, i) && !weight_is_charged(view->settings.weight);
        legend.has_uncertain |= share.uncertain && share.value > 0;
        legend.longer = share.longer > legend.longer ? share.longer : legend.longer;
    }
    for (size_t i = 0; i < graph->totals.top_count; i++)
        legend.has_uncertain |= self_share(&graph->totals.items[i].sums).uncertain;
    if (legend.has_lines || legend.has_uninstrumented || legend.has_uncertain ||
        draws_wait(view, METRIC_BLOCKED_NS) || draws_wait(view, METRIC_PREEMPTED_NS))
        legend.height += LEGEND_LINE_HEIGHT;
    legend.has_unknown_time = outline->entries[0].unknown;
    legend.height += legend.has_unknown_time ? LEGEND_LINE_HEIGHT : 0;
    return legend;
}

/* An item starts at `x` with a mark that is `mark_width` wide. The caller draws the mark, from 0 on. */
struct item {
    unsigned x;
    unsigned mark_width;
    const char *words;
};

static unsigned words_start(struct item item)
{
    return item.mark_width ? item.mark_width + GAP : 0;
}

static unsigned item_width(struct item item)
{
    return words_start(item) + (unsigned)font_columns(item.words) * COLUMN_WIDTH + 2 * GAP;
}

static struct item begin_item(FILE *out, struct item item)
{
    fprintf(out, "<g class=\"key\" transform=\"translate(%u)\" data-width=\"%u\">", item.x, item_width(item));
    return item;
}

/* This and the functions that write a whole item return where the next one goes. */
static unsigned end_item(FILE *out, struct item item)
{
    fprintf(out, "<text x=\"%u\" y=\"%d\">%s</text></g>", words_start(item), BASELINE, item.words);
    return item.x + item_width(item);
}

static unsigned write_words(FILE *out, unsigned x, const char *words)
{
    return end_item(out, begin_item(out, (struct item){x, 0, words}));
}

/* `cover` is the class of what lies over the swatch, or NULL. */
static unsigned write_covered_swatch(FILE *out, unsigned x, const char *class, const char *cover,
                                     const char *words)
{
    struct item item = begin_item(out, (struct item){x, SWATCH_WIDTH, words});
    fprintf(out, "<g class=\"%s\"><rect y=\"2\" width=\"%d\" height=\"14\" rx=\"2\"/></g>", class,
            SWATCH_WIDTH);
    if (cover)
        fprintf(out, "<path class=\"%s\" d=\"M0 2h%dv14H0z\"/>", cover, SWATCH_WIDTH);
    return end_item(out, item);
}

unsigned write_swatch(FILE *out, unsigned x, const char *class, const char *words)
{
    return write_covered_swatch(out, x, class, NULL, words);
}

static void write_name_key(FILE *out, const struct legend *legend)
{
    const struct view *view = legend->view;
    fputs("<g class=\"name-key\">", out);
    unsigned x =
        write_words(out, 0, view->settings.inverted ? "callers are below" : "callees are below their caller");
    struct item colours =
        begin_item(out, (struct item){x, NAME_COLOURS / 2 * GAP, "colours only tell functions apart"});
    for (unsigned colour = 0; colour < NAME_COLOURS; colour += 2)
        fprintf(out, "<rect class=\"c%u\" x=\"%u\" y=\"2\" width=\"%d\" height=\"14\"/>", colour,
                colour / 2 * GAP, GAP);
    x = end_item(out, colours);
    x = write_swatch(out, x, "group", "frames too narrow to draw");
    if (view_has_kind(view, FRAME_ZONE))
        x = write_swatch(out, x, "c97", "zone");
    if (legend->has_open)
        x = write_swatch(out, x, "open c0", "had not returned");
    if (view_knows(view, METRIC_CALLS))
        x = write_words(out, x, "×5 means 5 calls");
    if (view_knows(view, METRIC_SELF_NS))
        write_words(out, x, "~ means estimated");
    fputs("</g>\n", out);
}

static void write_heat_key(FILE *out, const struct view *view)
{
    fputs("<g class=\"heat-key\" display=\"none\">", out);
    struct item steps = begin_item(out, (struct item){0, HEAT_COLOURS * (HEAT_WIDTH + 1), "per call"});
    for (unsigned heat = 0, x = 0; heat < HEAT_COLOURS; heat++, x += HEAT_WIDTH + 1) {
        bool last = heat == HEAT_COLOURS - 1;
        double limit = heat_limit_ns(heat - last);
        const char *unit = limit < 1e3 ? "ns" : limit < 1e6 ? "us" : "ms";
        while (limit >= 1e3)
            limit /= 1e3;
        fprintf(out,
                "<g class=\"step t%u\"><rect x=\"%u\" y=\"1\" width=\"%d\" height=\"16\" rx=\"2\"/>"
                "<text x=\"%u\" y=\"%d\">%s%.0f %s</text></g>",
                heat, x, HEAT_WIDTH, x + HEAT_WIDTH / 2, BASELINE, last ? "≥" : "&lt;", limit, unit);
    }
    unsigned x = end_item(out, steps);
    if (view->settings.weight->metric == METRIC_SELF_NS)
        write_words(out, x, "A wide blue frame is called often. A wide orange or red one is slow.");
    fputs("</g>\n", out);
}

static void write_sampling_key(FILE *out, const struct legend *legend)
{
    unsigned x = 0;
    fprintf(out, "<g transform=\"translate(0 %d)\">", LEGEND_LINE_HEIGHT);
    if (legend->has_uncertain)
        x = write_covered_swatch(out, x, "c3", "doubt", "too few samples to be sure");
    fputs("<g class=\"colour-key\">", out);
    if (legend->has_uninstrumented)
        x = write_swatch(out, x, "uninstrumented", "uninstrumented, such as a library");
    if (legend->has_lines)
        x = write_swatch(out, x, "c98", "source line");
    if (draws_wait(legend->view, METRIC_BLOCKED_NS))
        x = write_swatch(out, x, "blocked", "blocked: waiting or asleep");
    if (draws_wait(legend->view, METRIC_PREEMPTED_NS))
        write_swatch(out, x, "preempted", "preempted: waiting for a CPU");
    fputs("</g></g>\n", out);
}

static void write_unknown_key(FILE *out, const struct legend *legend)
{
    fprintf(out, "<g transform=\"translate(0 %u)\">", legend->height - LEGEND_LINE_HEIGHT);
    unsigned x = write_swatch(out, 0, "unknown",
                              "unknown time until the end, not to scale: it may be most of the run");
    struct item arrow = begin_item(out, (struct item){x, SWATCH_WIDTH, "a thread was last seen here"});
    write_last_seen(out, SWATCH_WIDTH, 0);
    write_words(out, end_item(out, arrow), "> means at least");
    fputs("</g>\n", out);
}

void write_legend(FILE *out, const struct flame_graph *graph)
{
    const struct legend *legend = graph->context;
    write_name_key(out, legend);
    write_heat_key(out, legend->view);
    write_sampling_key(out, legend);
    if (legend->has_unknown_time)
        write_unknown_key(out, legend);
}
