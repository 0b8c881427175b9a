#include "post/diff/writer.h"

const struct diff_writer diff_writers[] = {
    {"table", write_diff_table},
    {"tree", write_diff_tree},
    {"json", write_diff_json},
};

const size_t diff_writer_count = COUNT_OF(diff_writers);
