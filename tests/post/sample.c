#include "tests/post/sample.h"

#include "post/support/text.h"
#include "post/transform/shape.h"

#include <locale.h>
#include <stdlib.h>
#include <xxhash.h>

struct sample sample;

void sample_set_up(void)
{
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    sample = (struct sample){.settings.weight = &weights[WEIGHT_TIME]};
    profile_init(&sample.profile);
    tree_init(&sample.tree);
}

void sample_tear_down(void)
{
    tree_deinit(&sample.tree);
    profile_deinit(&sample.profile);
}

uint32_t sample_frame(const char *name, unsigned variant)
{
    struct frame frame = {.id = XXH3_64bits_withSeed(name, strlen(name), variant), .name = name};
    return frames_intern(&sample.profile.frames, &frame);
}

static uint32_t frame_named(const char *name)
{
    if (name[0] == '[')
        return frames_intern_marker(&sample.profile.frames, FRAME_UNPLACED, name);
    if (strchr(name, ':') && !strstr(name, "::"))
        return frames_intern_marker(&sample.profile.frames, FRAME_LINE, name);
    return sample_frame(name, 0);
}

struct measures *sample_path(struct tree *tree, const char *path)
{
    uint32_t node = ROOT_NODE;
    char *copy = allocate_text("%s", path);
    for (char *rest = copy; rest;)
        node = tree_child(tree, node, frame_named(strsep(&rest, "/")));
    free(copy);
    return &tree->nodes[node].measures;
}

void sample_spend(struct measures *measures, enum metric metric, uint64_t ns)
{
    for (enum metric known = METRIC_CPU_NS; known <= METRIC_SAMPLES; known++)
        measures_record(measures, known, known == metric ? ns : 0);
    measures_record(measures, METRIC_SELF_NS, ns);
}

struct measures *sample_hit(struct tree *tree, const char *path, uint64_t samples, uint64_t sample_ns)
{
    struct measures *measures = sample_path(tree, path);
    sample_spend(measures, METRIC_CPU_NS, samples * sample_ns);
    measures_record(measures, METRIC_SAMPLES, samples);
    measures->marks |=
        SELF_MARKS | TOTAL_MARKS | (measures_know(measures, METRIC_CALLS) ? 0 : MARK_UNINSTRUMENTED);
    return measures;
}

struct measures *sample_add(const char *path, uint64_t calls, uint64_t self_ns)
{
    struct measures *measures = sample_path(&sample.tree, path);
    if (calls != UNKNOWN)
        measures_record(measures, METRIC_CALLS, calls);
    if (self_ns != UNKNOWN)
        measures_record(measures, METRIC_SELF_NS, self_ns);
    return measures;
}

const bool *sample_choose(const char *name)
{
    const struct frames *frames = &sample.profile.frames;
    bool *chosen = arena_allocate(&sample.profile.arena, frames->count, sizeof(*chosen));
    for (uint32_t i = 0; i < frames->count; i++)
        chosen[i] = strcmp(frames->items[i].name, name) == 0;
    return chosen;
}

void sample_view(struct view *view)
{
    struct tree copy;
    tree_init(&copy);
    tree_merge(&copy, ROOT_NODE, &sample.tree);
    view_init(view, &sample.profile, &copy, &sample.settings);
}

const char *sample_write(write_function *write)
{
    struct view view;
    struct error error = {0};
    char *written = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&written, &size);
    sample_view(&view);
    if (!write(out, &view, &sample.options, &error))
        fprintf(out, "error: %s\n%s\n", error.cause, error.remedy);
    fclose(out);

    const char *result = arena_copy(&sample.profile.arena, written);
    free(written);
    error_deinit(&error);
    view_deinit(&view);
    return result;
}

const char *sample_folded(int weight)
{
    const struct weight *before = sample.settings.weight;
    sample.settings.weight = &weights[weight];
    const char *folded = sample_write(write_folded);
    sample.settings.weight = before;
    return folded;
}

const char *squeeze(const char *lines)
{
    char *squeezed = arena_allocate(&sample.profile.arena, strlen(lines) + 1, 1);
    for (char *end = squeezed; *lines; lines++)
        if (*lines != ' ' || (end > squeezed && end[-1] != ' ' && end[-1] != '\n'))
            *end++ = *lines;
    return squeezed;
}

uint64_t sum_folded(const char *folded)
{
    uint64_t sum = 0;
    for (const char *end; (end = strchr(folded, '\n')); folded = end + 1)
        sum += strtoull(memrchr(folded, ' ', end - folded), NULL, 10);
    return sum;
}

size_t widest_line(const char *lines)
{
    size_t widest = 0;
    char *copy = allocate_text("%s", lines);
    for (char *rest = copy; rest;) {
        size_t width = text_width(strsep(&rest, "\n"));
        widest = width > widest ? width : widest;
    }
    free(copy);
    return widest;
}

json_t *parse_json(const char *source)
{
    json_error_t error;
    json_t *parsed = json_loads(source, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(parsed, "line %d: %s", error.line, error.text);
    return parsed;
}

json_t *find_function(json_t *report, const char *name)
{
    json_t *functions = json_object_get(report, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(functions, i), "name")), name) == 0)
            return json_array_get(functions, i);
    ck_abort_msg("no function is named %s", name);
    return NULL;
}

double number_at(json_t *object, const char *key)
{
    ck_assert_msg(json_is_number(json_object_get(object, key)), "%s is no number", key);
    return json_number_value(json_object_get(object, key));
}

bool sample_invert(uint32_t max_depth)
{
    return shape_invert(&sample.tree, &sample.profile.frames, max_depth, &(struct inversion_needs){0}) ==
           INVERSION_WHOLE;
}
