/* A flame graph is one SVG file that holds a static picture, the frames as data, and a script that redraws
 * the picture from that data.
 *
 * The graph of a profile and that of a diff differ in their words and in how a frame looks. Each fills in a
 * `struct flame_graph`, from which document.h writes the file. The picture and the data are made from the
 * same `struct look`, so the script has no rules of its own for a frame's colours or tooltip. */
#ifndef IFLAME_POST_WRITE_SVG_GRAPH_H
#define IFLAME_POST_WRITE_SVG_GRAPH_H

#include "post/write/svg/label.h"
#include "post/write/svg/outline.h"
#include "post/write/svg/totals.h"

#include <stdio.h>

enum { MOST_TOOLTIP_ROWS = 24 };

struct tooltip_row {
    const char *term;
    char value[128];
};

/* How one frame is drawn, and what its tooltip says between its name and its source. Starts zeroed. */
struct look {
    char classes[32]; /* of the style sheets, which give it its colours */
    struct tooltip_row rows[MOST_TOOLTIP_ROWS];
    size_t row_count;
    bool has_calls; /* whether its label shows `calls` */
    uint64_t calls;
    bool has_time_per_call;
    double blocked; /* the fractions of its width that are drawn as waits */
    double preempted;
    bool uncertain; /* too few samples settle its width */
    bool last_seen; /* a thread was last seen in this function itself */

    /* In a diff. */
    struct change_tags tags;
    const char *strip; /* the class of a strip along its lower edge, or NULL */
    uint32_t rank;     /* the script goes from change to change, from the greatest down; 0 for no change */
};

PRINTF_FORMAT(3, 4) void add_tooltip_row(struct look *look, const char *term, const char *format, ...);

/* The texts that all frames of one function share. They belong to the arena or the view. */
struct function_texts {
    const char *name;
    const char *short_name; /* without template arguments */
    const char *heading;    /* whichever of the two heads a tooltip */
    const char *source;     /* "file:line", or the module if the file is unknown, or NULL */
};

struct function_texts function_texts_of(struct arena *arena, const struct view *view, uint32_t node);

/* Whether the node's total of a metric is an estimate. */
bool total_is_estimated(const struct view *view, uint32_t node, enum metric metric);

/* Sentences above or below the graph. */
struct notes {
    struct note {
        const char *class;
        const char *text;
    } * items;
    size_t count;
    size_t capacity;
};

/* The graph owns its outline, its totals, its lists of notes and its arena, and borrows all else. No text is
 * escaped. */
struct flame_graph {
    struct outline outline;
    struct totals totals;
    const char *title;
    const char *facts; /* the line below the title */
    struct notes above;
    struct notes below;
    const char *more_style; /* or NULL */
    unsigned legend_height; /* in pixels */
    void (*write_legend)(FILE *out, const struct flame_graph *graph);
    /* Fills in the look of a node of the view. Its texts may belong to the arena. */
    void (*describe)(struct look *look, struct arena *arena, const struct flame_graph *graph, uint32_t node);
    const void *context;    /* for those two functions */
    const bool *changed;    /* in a diff, for each node whether it or one below it changed; or NULL */
    bool keeps_long_titles; /* the picture's tooltips are headed by the whole name, however long */
    struct arena arena;
};

void flame_graph_deinit(struct flame_graph *graph);

/* These add a note. The last two do so only if warnings or paths were left out. */
void add_graph_note(struct notes *notes, const char *class, const char *text);
void note_omitted_warnings(struct flame_graph *graph, const char *class, size_t count, size_t most);
void note_omitted_paths(struct flame_graph *graph, struct notes *notes, const char *class);

extern const char inverted_note[];

#endif
