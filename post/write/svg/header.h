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

#endif
