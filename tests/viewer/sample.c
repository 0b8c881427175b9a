#include "tests/viewer/sample.h"

#include "post/write/writer.h"
#include "tests/support/harness.h"

#include <xxhash.h>

struct sample sample;

void sample_start(void)
{
    profile_init(&sample.profile);
    sample.run = profile_add_run(&sample.profile, "trace.bin");
    sample.thread = profile_add_thread(&sample.profile, sample.run, "main", 1);
    sample.thread->selected = true;
    tree_init(&sample.tree);
    sample.settings = (struct view_settings){.weight = &weights[WEIGHT_TIME]};
}

struct measures *sample_measures(uint32_t node)
{
    return &sample.tree.nodes[node].measures;
}

uint32_t sample_call(uint32_t parent, const char *name, uint64_t calls, uint64_t self_ns)
{
    struct frame frame = {.id = XXH3_64bits(name, strlen(name)), .name = name, .file = "app.c", .line = 7};
    uint32_t node = tree_child(&sample.tree, parent, frames_intern(&sample.profile.frames, &frame));
    measures_record(sample_measures(node), METRIC_CALLS, calls);
    if (self_ns != UNTIMED)
        measures_record(sample_measures(node), METRIC_SELF_NS, self_ns);
    measures_record(&sample.thread->sums, METRIC_CALLS, calls);
    return node;
}

const char *sample_draw(void)
{
    struct view view;
    struct error error = {0};
    view_init(&view, &sample.profile, &sample.tree, &sample.settings);
    FILE *out = fopen("graph.svg", "w");
    ck_assert_ptr_nonnull(out);
    ck_assert(write_svg(out, &view, &(struct write_options){0}, &error));
    ck_assert_int_eq(fclose(out), 0);
    view_deinit(&view);
    profile_deinit(&sample.profile);

    run("xmllint --noout graph.svg");
    return run("sed -n '/^<g id=\"picture\">/,/^<foreignObject/p' graph.svg");
}
