/* Folded stacks for --invert, spelled out from an upright view. Inverted lines share few starts, so a tree of
 * them would take many times the memory of their text. */
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/writer.h"

#include <stdlib.h>
#include <string.h>

enum { SPELLED_FRAMES_MAX = 200 * 1000 * 1000 };

struct folded_line {
    char *text; /* the path, with room for the value */
    uint64_t value;
};

static bool has_line(const struct view *view, uint32_t node)
{
    return view_self_weight(view, node) && !view_is_above_calls(view, node);
}

/* Lists a node's path as it is printed: its headings from the top down, then its frames from the node up. */
static uint32_t list_path(const struct view *view, uint32_t node, const uint32_t *headings,
                          uint32_t max_depth, uint32_t *frames)
{
    uint32_t count = view->places[headings[node]].depth;
    for (uint32_t at = headings[node]; at != ROOT_NODE; at = view->nodes[at].parent)
        frames[view->places[at].depth - 1] = view->nodes[at].frame;
    for (uint32_t at = node; at != headings[node] && max_depth-- > 0; at = view->nodes[at].parent)
        frames[count++] = view->nodes[at].frame;
    return count;
}

static char *spell(struct arena *arena, const char *const *names, const uint32_t *frames, uint32_t count)
{
    size_t size = sizeof(struct number);
    for (uint32_t i = 0; i < count; i++)
        size += strlen(names[frames[i]]) + 1;
    char *text = arena_allocate(arena, size, 1), *end = text;
    for (uint32_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? ";" : ""), names[frames[i]]);
    return text;
}

static size_t spell_lines(struct arena *arena, const struct view *view, uint32_t max_depth,
                          struct folded_line *lines)
{
    const char **names = arena_allocate(arena, view->profile->frames.count, sizeof(*names));
    for (uint32_t i = 0; i < view->profile->frames.count; i++)
        names[i] = text_escape(arena, view->names[i], ";");
    uint32_t *headings = arena_allocate(arena, view->node_count, sizeof(*headings));
    uint32_t *frames = arena_allocate(arena, view->max_depth + 1, sizeof(*frames));
    size_t count = 0;
    for (uint32_t i = 1; i < view->node_count; i++) {
        headings[i] = view_is_above_calls(view, i) ? i : headings[view->nodes[i].parent];
        if (has_line(view, i))
            lines[count++] = (struct folded_line){
                spell(arena, names, frames, list_path(view, i, headings, max_depth, frames)),
                view_self_weight(view, i)};
    }
    return count;
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(((const struct folded_line *)left)->text, ((const struct folded_line *)right)->text);
}

/* Adds up the lines of equal paths, and returns how many are left. */
static size_t merge_lines(struct folded_line *lines, size_t count)
{
    qsort(lines, count, sizeof(*lines), compare_lines);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && compare_lines(&lines[kept - 1], &lines[i]) == 0)
            saturating_add_to(&lines[kept - 1].value, lines[i].value);
        else
            lines[kept++] = lines[i];
    }
    return kept;
}

bool write_folded_inverted(FILE *out, const struct view *view, const struct write_options *options,
                           struct error *error)
{
    uint64_t frame_count = 0;
    for (uint32_t i = 1; i < view->node_count; i++)
        frame_count += has_line(view, i) ? least_number(view->places[i].depth, options->max_depth) : 0;
    if (frame_count > SPELLED_FRAMES_MAX)
        return fail(error, "Add --max-depth 20, --collapse-recursion or --focus.",
                    "%s: the inverted stacks would be too large", view->profile->runs->input);

    SCOPED(arena_deinit) struct arena arena = {0};
    struct folded_line *lines = arena_allocate(&arena, view->node_count, sizeof(*lines));
    size_t count = merge_lines(lines, spell_lines(&arena, view, options->max_depth, lines));
    for (size_t i = 0; i < count; i++)
        stpcpy(stpcpy(strchr(lines[i].text, '\0'), " "),
               format_weight_exactly(view->settings.weight, lines[i].value).text);
    qsort(lines, count, sizeof(*lines), compare_lines);
    for (size_t i = 0; i < count && !ferror(out); i++)
        fprintf(out, "%s\n", lines[i].text);
    return true;
}
