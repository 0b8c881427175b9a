/* What the picture says about one frame: its numbers, its colours and its tooltip. */
#ifndef IFLAME_POST_WRITE_SVG_FIGURES_H
#define IFLAME_POST_WRITE_SVG_FIGURES_H

#include "post/model/view.h"

#include <stdio.h>

/* picture.css has a class for each colour: c0, c1... by function, and t0, t1... by time per call. */
enum { NAME_COLOURS = 12, HEAT_COLOURS = 8, NO_COLOUR = 99 };

/* viewer/profile.js has the same bits. */
enum figure_flag {
    HAS_CALLS = 1 << 0,
    HAS_TOTAL = 1 << 1,
    HAS_SELF = 1 << 2,
    TOTAL_ESTIMATED = 1 << 3,
    SELF_ESTIMATED = 1 << 4,
};

/* In an inverted view the times, and `calls_within`, are those of the callee at the head of the path. */
struct figures {
    unsigned flags;
    unsigned heat; /* the colour by time per call; NO_COLOUR where there is no such time */
    uint64_t calls;
    uint64_t calls_within; /* with those of all that is beneath it */
    uint64_t total_ns;
    uint64_t self_ns;
    uint64_t jumps;
    uint64_t open;
    uint64_t folded;
};

struct figures figures_of(const struct view *view, uint32_t node);

/* Depends on the name alone, so a function keeps its colour from run to run. */
unsigned name_colour(const struct frame *frame);

/* The time per call at which a colour ends. The last has no end. */
double heat_limit_ns(unsigned heat);

/* Writes "file:line", or the module if the file is unknown, or nothing. */
void write_source(FILE *out, const struct frame *frame);

/* These write the lines of a tooltip. viewer/describe.js gives the same ones. */
void describe_frame(FILE *out, const struct view *view, uint32_t node, const struct figures *figures);
void describe_group(FILE *out, const struct view *view, uint32_t count, uint64_t weight);

#endif
