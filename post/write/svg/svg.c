/* The flame graph of a profile. graph.h explains the file. */
#include "post/write/svg/describe.h"
#include "post/write/svg/document.h"
#include "post/write/svg/header.h"
#include "post/write/svg/legend.h"
#include "post/write/writer.h"

bool write_svg(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)options;
    (void)error;
    SCOPED(flame_graph_deinit)
    struct flame_graph graph = {.write_legend = write_legend, .describe = describe_frame};
    outline_init(&graph.outline, view, true);
    totals_init(&graph.totals, view);
    struct legend legend = legend_for(&graph);
    graph.context = &legend;
    graph.legend_height = legend.height;
    word_header(&graph, legend.longer);
    write_flame_graph(out, &graph);
    return true;
}
