#include "post/write/diff/html.h"
#include "post/write/diff/svg.h"
#include "post/write/diff/writer.h"

const struct diff_writer diff_writers[] = {
    {"table", write_diff_table}, {"tree", write_diff_tree}, {"json", write_diff_json},
    {"svg", write_diff_svg},     {"html", write_diff_html},
};

const size_t diff_writer_count = COUNT_OF(diff_writers);
