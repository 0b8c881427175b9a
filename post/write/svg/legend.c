#include "post/write/svg/legend.h"

#include "post/write/svg/figures.h"
#include "post/write/svg/font.h"
#include "post/write/svg/layout.h"

enum { COLUMN_WIDTH = 7, BASELINE = 13, SWATCH_WIDTH = 18, HEAT_WIDTH = 58, GAP = 6 };

/* These write an item at `x`, and return where the next one goes. */

static unsigned write_words(FILE *out, unsigned x, const char *words)
{
    fprintf(out, "<text x=\"%u\" y=\"%d\">%s</text>", x, BASELINE, words);
    return x + (unsigned)font_columns(words) * COLUMN_WIDTH + 2 * GAP;
}

static unsigned write_swatch(FILE *out, unsigned x, const char *class, const char *words)
{
    fprintf(out, "<g class=\"%s\"><rect x=\"%u\" y=\"2\" width=\"%d\" height=\"14\" rx=\"2\"/></g>", class, x,
            SWATCH_WIDTH);
    return write_words(out, x + SWATCH_WIDTH + GAP, words);
}

static void write_name_key(FILE *out, const struct view *view)
{
    unsigned x = 0;
    fputs("<g class=\"name-key\">", out);
    for (unsigned colour = 0; colour < NAME_COLOURS; colour += 2, x += GAP)
        fprintf(out, "<rect class=\"c%u\" x=\"%u\" y=\"2\" width=\"%d\" height=\"14\"/>", colour, x, GAP);
    x = write_words(out, x + GAP, "colour by function");
    x = write_swatch(out, x, "group", "too narrow to draw");
    uint32_t open = 0;
    while (open < view->node_count && view->nodes[open].measures.values[METRIC_OPEN] == 0)
        open++;
    if (open < view->node_count)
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

void write_legend(FILE *out, const struct view *view, unsigned top)
{
    fprintf(out, "<g id=\"picture-legend\" transform=\"translate(%d %u)\">\n", MARGIN, top);
    write_name_key(out, view);
    write_heat_key(out, view);
    fputs("</g>\n", out);
}
