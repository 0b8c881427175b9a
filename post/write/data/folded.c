/* Folded stacks: "main;f;g VALUE", one line a path, sorted bytewise.
 *
 * Spelling out every path just to sort them would take far more memory than the tree. But no name
 * holds a semicolon, so all lines below a node sort together, where "NAME;" does among its siblings. */
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/writer.h"

#include <stdlib.h>
#include <string.h>

/* A node's own line, "NAME VALUE", or all the lines below it, "NAME;". */
struct piece {
    const char *text;
    uint32_t parent;
    uint32_t below; /* the node whose lines these are, or ROOT_NODE for a line */
};

struct folding {
    struct arena arena;
    const char **names;   /* for each frame */
    struct tree tree;     /* the view's, with namesakes merged since they print alike */
    struct piece *pieces; /* by parent, then text */
    size_t piece_count;
};

static void merge_namesakes(struct folding *folding, const struct view *view)
{
    uint32_t frame_count = view->profile->frames.count;
    SCOPED_FREE uint32_t *first_namesakes = allocate(frame_count, sizeof(*first_namesakes));
    SCOPED(map_deinit) struct map by_name = {0};
    folding->names = arena_allocate(&folding->arena, frame_count, sizeof(*folding->names));
    for (uint32_t i = 0; i < frame_count; i++) {
        const char *name = folding->names[i] = text_escape(&folding->arena, view->names[i], ";");
        first_namesakes[i] = map_intern(&by_name, hash_text(name, 0), i);
    }

    SCOPED_FREE uint32_t *targets = allocate(view->node_count, sizeof(*targets));
    for (uint32_t i = 1; i < view->node_count; i++) {
        if (view->places[i].total_weight == 0)
            continue;
        const struct node *node = &view->nodes[i];
        targets[i] = tree_child(&folding->tree, targets[node->parent], first_namesakes[node->frame]);
        measures_record(&folding->tree.nodes[targets[i]].measures, view->settings.weight->metric,
                        view_self_weight(view, i));
    }
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *a = left;
    const struct piece *b = right;
    return a->parent != b->parent ? compare_numbers(a->parent, b->parent) : strcmp(a->text, b->text);
}

static void cut_pieces(struct folding *folding, const struct weight *weight)
{
    const struct tree *tree = &folding->tree;
    SCOPED_FREE bool *has_children = allocate(tree->count, sizeof(*has_children));
    folding->pieces = allocate(2 * (size_t)tree->count, sizeof(*folding->pieces));
    for (uint32_t i = tree->count - 1; i > 0; i--) {
        const struct node *node = &tree->nodes[i];
        const char *name = folding->names[node->frame];
        uint64_t value = node->measures.values[weight->metric];
        has_children[node->parent] = true;
        if (value)
            folding->pieces[folding->piece_count++] = (struct piece){
                arena_print(&folding->arena, "%s %s", name, format_weight_exactly(weight, value).text),
                node->parent, ROOT_NODE};
        if (has_children[i])
            folding->pieces[folding->piece_count++] =
                (struct piece){arena_print(&folding->arena, "%s;", name), node->parent, i};
    }
    qsort(folding->pieces, folding->piece_count, sizeof(*folding->pieces), compare_pieces);
}

static void print_pieces(FILE *out, const struct folding *folding)
{
    SCOPED_FREE size_t *next_pieces = allocate(folding->tree.count, sizeof(*next_pieces));
    for (size_t i = folding->piece_count; i-- > 0;)
        next_pieces[folding->pieces[i].parent] = i;

    size_t capacity = 0;
    size_t length = 0;
    SCOPED_FREE char *path = grow(NULL, &capacity, 1, 1);
    for (uint32_t node = ROOT_NODE; !ferror(out);) {
        size_t at = next_pieces[node]++;
        if (at >= folding->piece_count || folding->pieces[at].parent != node) {
            if (node == ROOT_NODE)
                break;
            length -= strlen(folding->names[folding->tree.nodes[node].frame]) + strlen(";");
            node = folding->tree.nodes[node].parent;
            continue;
        }
        const struct piece *piece = &folding->pieces[at];
        path = grow(path, &capacity, length + strlen(piece->text) + 1, 1);
        char *end = stpcpy(path + length, piece->text);
        if (piece->below == ROOT_NODE) {
            fprintf(out, "%s\n", path);
        } else {
            length = (size_t)(end - path);
            node = piece->below;
        }
    }
}

bool write_folded(FILE *out, const struct view *view, const struct write_options *options,
                  struct error *error)
{
    if (view->settings.writer_inverts)
        return write_folded_inverted(out, view, options, error);
    struct folding folding = {0};
    tree_init(&folding.tree);
    merge_namesakes(&folding, view);
    cut_pieces(&folding, view->settings.weight);
    print_pieces(out, &folding);
    free(folding.pieces);
    tree_deinit(&folding.tree);
    arena_deinit(&folding.arena);
    return true;
}
