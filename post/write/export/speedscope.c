/* speedscope's own format. Its "evented" kind opens and closes each node once, where the "sampled" kind
 * would spell out every stack. The order of the events is the view's, and not that of time. */
#include "post/write/export/metrics.h"
#include "post/write/json_values.h"
#include "post/write/writer.h"

#include <inttypes.h>
#include <string.h>

struct speedscope {
    FILE *out;
    const struct view *view;
    struct arena arena;
    struct metric_column weight;
    uint32_t *indexes; /* for each frame, 1 more than its place in the file, or 0 */
    const char *separator;
    uint64_t position; /* the weight that the current profile has had so far */
};

static void separate(struct speedscope *file)
{
    fputs(file->separator, file->out);
    file->separator = ",\n";
}

static void print_frames(struct speedscope *file)
{
    const struct view *view = file->view;
    uint32_t count = 0;
    file->separator = "\n";
    for (uint32_t i = 1; i < view->node_count; i++) {
        uint32_t *index = &file->indexes[view->nodes[i].frame];
        if (*index || view_is_above_calls(view, i) || !view->places[i].total_weight)
            continue;
        *index = ++count;
        const struct frame *frame = view_frame(view, i);
        separate(file);
        fprintf(file->out, "{\"name\":%s", quote_json(&file->arena, view_name(view, i)));
        if (frame->file)
            fprintf(file->out, ",\"file\":%s", quote_json(&file->arena, frame->file));
        if (frame->line)
            fprintf(file->out, ",\"line\":%u", frame->line);
        fputc('}', file->out);
    }
}

static void print_position(const struct speedscope *file)
{
    fprintf(file->out, "%" PRIu64, file->position);
    if (file->weight.decimals)
        fprintf(file->out, "e-%u", file->weight.decimals);
}

static void print_event(struct speedscope *file, char type, uint32_t node)
{
    separate(file);
    fprintf(file->out, "{\"type\":\"%c\",\"frame\":%u,\"at\":", type,
            file->indexes[file->view->nodes[node].frame] - 1);
    print_position(file);
    fputc('}', file->out);
}

/* Covers the stacks right under `heading`, but none under a further heading. */
static void print_events(struct speedscope *file, uint32_t heading)
{
    const struct view *view = file->view;
    uint32_t open = heading;
    for (uint32_t node = heading + 1; node < view->places[heading].end;) {
        if (view_is_above_calls(view, node) || !view->places[node].total_weight) {
            node = view->places[node].end;
            continue;
        }
        for (; open != view->nodes[node].parent; open = view->nodes[open].parent)
            print_event(file, 'C', open);
        print_event(file, 'O', node);
        saturating_add_to(&file->position, view_self_weight(view, node));
        open = node++;
    }
    for (; open != heading; open = view->nodes[open].parent)
        print_event(file, 'C', open);
}

static const char *name_profile(struct speedscope *file, uint32_t heading)
{
    const struct view *view = file->view;
    const char *name = heading == ROOT_NODE ? profile_title(view->profile) : NULL;
    for (uint32_t node = heading; node != ROOT_NODE; node = view->nodes[node].parent)
        name =
            name ? arena_print(&file->arena, "%s, %s", view_name(view, node), name) : view_name(view, node);
    bool is_estimate = strcmp(file->weight.unit, "nanoseconds") == 0 && has_estimated_times(view);
    return arena_print(&file->arena, "%s: %s%s", name, file->weight.name,
                       is_estimate ? ", partly estimated" : "");
}

static void print_profile(struct speedscope *file, uint32_t heading)
{
    separate(file);
    fprintf(file->out, "{\"type\":\"evented\",\"name\":%s,\"unit\":\"%s\",\"startValue\":0,\"events\":[",
            quote_json(&file->arena, name_profile(file, heading)),
            strcmp(file->weight.unit, "count") == 0 ? "none" : file->weight.unit);
    file->separator = "\n";
    file->position = 0;
    print_events(file, heading);
    fputs("],\"endValue\":", file->out);
    print_position(file);
    fputc('}', file->out);
    file->separator = ",\n";
}

static uint64_t weigh_stacks(const struct view *view, uint32_t heading)
{
    uint64_t weight = 0;
    for (uint32_t child = heading + 1; child < view->places[heading].end; child = view->places[child].end)
        if (!view_is_above_calls(view, child))
            saturating_add_to(&weight, view->places[child].total_weight);
    return weight;
}

/* Returns the index of the heaviest. speedscope refuses a file with none. */
static uint32_t print_profiles(struct speedscope *file)
{
    uint32_t count = 0, heaviest = 0;
    uint64_t most = 0;
    file->separator = "\n";
    for (uint32_t i = 0; i < file->view->node_count; i++) {
        uint64_t weight = view_is_above_calls(file->view, i) ? weigh_stacks(file->view, i) : 0;
        if (!weight)
            continue;
        if (weight > most) {
            most = weight;
            heaviest = count;
        }
        print_profile(file, i);
        count++;
    }
    if (!count)
        print_profile(file, ROOT_NODE);
    return heaviest;
}

bool write_speedscope(FILE *out, const struct view *view, const struct write_options *options,
                      struct error *error)
{
    (void)options;
    (void)error;
    struct speedscope file = {.out = out, .view = view};
    const struct columns columns = list_columns(&file.arena, view);
    file.weight = columns.items[columns.weight];
    file.indexes = arena_allocate(&file.arena, view->profile->frames.count, sizeof(*file.indexes));

    fprintf(out,
            "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
            "\"exporter\":\"iflame@" IFLAME_VERSION "\",\"name\":%s,\n\"shared\":{\"frames\":[",
            quote_json(&file.arena, profile_title(view->profile)));
    print_frames(&file);
    fputs("]},\n\"profiles\":[", out);
    uint32_t heaviest = print_profiles(&file);
    fprintf(out, "],\n\"activeProfileIndex\":%u}\n", heaviest);
    arena_deinit(&file.arena);
    return true;
}
