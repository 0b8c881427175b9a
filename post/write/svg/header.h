/* What stands above the graph: the command, the run's figures, warnings and the legend.
 * The script takes its own header from these elements. */
#ifndef IFLAME_POST_WRITE_SVG_HEADER_H
#define IFLAME_POST_WRITE_SVG_HEADER_H

#include "post/write/svg/legend.h"
#include "post/write/svg/outline.h"

#include <stdio.h>

struct note {
    const char *class;
    const char *text;
};

enum { MOST_NOTES = 12 };

struct header {
    const struct view *view;
    const char *title;
    struct legend legend;
    struct note notes[MOST_NOTES];
    size_t note_count;
    unsigned height; /* in pixels */
    struct arena arena;
};

void header_init(struct header *header, const struct outline *outline);
void header_deinit(struct header *header);

void write_header(FILE *out, const struct header *header);

/* For a header of other words. The second writes all but the legend, and returns where that goes. */
unsigned header_height(const struct note *notes, size_t count, unsigned legend_height);
unsigned write_heading(FILE *out, const char *title, const char *facts, const struct note *notes,
                       size_t count);

/* Notes elsewhere, below `y`. */
unsigned notes_height(const struct note *notes, size_t count);
void write_notes(FILE *out, const struct note *notes, size_t count, unsigned y);

/* Says that the outline lacks some paths. */
const char *describe_outline(struct arena *arena, const struct outline *outline);

#endif
