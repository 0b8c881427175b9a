#include "post/write/svg/legend.h"

#include "post/write/svg/colours.h"
#include "post/write/svg/describe.h"
#include "post/write/svg/document.h"
#include "post/write/svg/font.h"

enum { COLUMN_WIDTH = 7, BASELINE = 13, SWATCH_WIDTH = 18, HEAT_WIDTH = 58, GAP = 6 };

struct legend legend_for(const struct outline *outline)
{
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
    if (legend.has_lines || legend.has_uninstrumented || legend.has_uncertain ||
        draws_wait(view, METRIC_BLOCKED_NS) || draws_wait(view, METRIC_PREEMPTED_NS))
        legend.height += LEGEND_LINE_HEIGHT;
    legend.has_unknown_time = outline->entries[0].unknown;
    legend.height += legend.has_unknown_time ? LEGEND_LINE_HEIGHT : 0;
    return legend;
}

/* These write an item at `x`, and return where the next one goes. */

static unsigned write_words(FILE *out, unsigned x, const char *words)
{
    fprintf(out, "<text x=\"%u\" y=\"%d\">%s</text>", x, BASELINE, words);
    return x + (unsigned)font_columns(words) * COLUMN_WIDTH + 2 * GAP;
}

unsigned write_swatch(FILE *out, unsigned x, const char *class, const char *words)
{
    fprintf(out, "<g class=\"%s\"><rect x=\"%u\" y=\"2\" width=\"%d\" height=\"14\" rx=\"2\"/></g>", class, x,
            SWATCH_WIDTH);
    return write_words(out, x + SWATCH_WIDTH + GAP, words);
}

static void write_name_key(FILE *out, const struct legend *legend)
{
    const struct view *view = legend->view;
    unsigned x = 0;
    fputs("<g class=\"name-key\">", out);
    for (unsigned colour = 0; colour < NAME_COLOURS; colour += 2, x += GAP)
        fprintf(out, "<rect class=\"c%u\" x=\"%u\" y=\"2\" width=\"%d\" height=\"14\"/>", colour, x, GAP);
    x = write_words(out, x + GAP, "colour by function");
    x = write_swatch(out, x, "group", "too narrow to draw");
    if (view_has_kind(view, FRAME_ZONE))
        x = write_swatch(out, x, "c97", "zone");
    if (legend->has_open)
        x = write_swatch(out, x, "open c0", "still open");
    if (view_knows(view, METRIC_CALLS))
        x = write_words(out, x, "×N: calls");
    if (view_knows(view, METRIC_SELF_NS))
        x = write_words(out, x, "~: estimate");
    write_words(out, x, view->settings.inverted ? "callers are below" : "callees are below");
    fputs("</g>\n", out);
}

static void write_heat_key(FILE *out, const struct view *view)
{
    unsigned x = 0;
    fputs("<g class=\"heat-key\" display=\"none\">", out);
    for (unsigned heat = 0; heat < HEAT_COLOURS; heat++, x += HEAT_WIDTH + 1) {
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
    bool by_time = view->settings.weight->metric == METRIC_SELF_NS;
    write_words(out, x + GAP,
                by_time ? "a call. Wide and blue: called often. Wide and orange or red: slow." : "a call");
    fputs("</g>\n", out);
}

static unsigned write_covered_swatch(FILE *out, unsigned x, const char *cover, const char *words)
{
    unsigned next = write_swatch(out, x, "c3", words);
    fprintf(out, "<path class=\"%s\" d=\"M%u 2h%dv14H%uz\"/>", cover, x, SWATCH_WIDTH, x);
    return next;
}

static void write_sampling_key(FILE *out, const struct legend *legend)
{
    unsigned x = 0;
    fprintf(out, "<g id=\"sampling-key\" transform=\"translate(0 %d)\">", LEGEND_LINE_HEIGHT);
    if (legend->has_uncertain)
        x = write_covered_swatch(out, x, "doubt", "too few samples");
    fputs("<g class=\"colour-key\">", out);
    if (legend->has_uninstrumented)
        x = write_swatch(out, x, "uninstrumented", "uninstrumented");
    if (legend->has_lines)
        x = write_swatch(out, x, "c98", "source line");
    if (draws_wait(legend->view, METRIC_BLOCKED_NS))
        x = write_covered_swatch(out, x, "blocked", "part spent blocked");
    if (draws_wait(legend->view, METRIC_PREEMPTED_NS))
        write_covered_swatch(out, x, "preempted", "part spent preempted");
    fputs("</g></g>\n", out);
}

static void write_unknown_key(FILE *out, const struct legend *legend)
{
    fprintf(out, "<g transform=\"translate(0 %u)\">", legend->height - LEGEND_LINE_HEIGHT);
    unsigned x = write_swatch(out, 0, "unknown",
                              "unknown time until the end, not to scale: it may be most of the run");
    write_last_seen(out, x + SWATCH_WIDTH, 0);
    x = write_words(out, x + SWATCH_WIDTH + GAP, "a thread was last seen here");
    write_words(out, x, ">: lower bound");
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
