/* What the picture says about one frame: its numbers and its colours. */
#ifndef IFLAME_POST_WRITE_SVG_FIGURES_H
#define IFLAME_POST_WRITE_SVG_FIGURES_H

#include "post/view/share.h"

/* picture.css has a class for each colour: c0, c1... by function, and t0, t1... by time per call. */
enum { NAME_COLOURS = 12, HEAT_COLOURS = 8, ZONE_COLOUR = 97, LINE_COLOUR = 98, NO_COLOUR = 99 };

/* viewer/profile.js has the same bits. */
enum figure_flag {
    HAS_CALLS = 1 << 0,
    HAS_TOTAL = 1 << 1,
    HAS_SELF = 1 << 2,
    TOTAL_ESTIMATED = 1 << 3,
    SELF_ESTIMATED = 1 << 4,
    HAS_CALLS_WITHIN = 1 << 5,
    HAS_SPLIT = 1 << 6,
    HAS_SAMPLES = 1 << 7,
    IS_CALLER = 1 << 8, /* below the top of an inverted view */
    UNINSTRUMENTED = 1 << 9,
    PARTLY_COUNTED = 1 << 10,
    UNCERTAIN = 1 << 11, /* its width is */
    HAS_SELF_WEIGHT = 1 << 12,
    HAS_WEIGHT_PER_CALL = 1 << 13,
    OPEN_ENDED = 1 << 14, /* its total is a lower bound */
    LAST_SEEN = 1 << 15,  /* a thread was in this function itself, so its self time is one too */
};

/* In thousandths. `end` is one more than the upper limit, so that 0 means no interval. */
struct interval {
    unsigned low;
    unsigned end;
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
    uint64_t undecided;
    uint64_t folded;
    uint64_t cpu_ns; /* the parts of the total */
    uint64_t blocked_ns;
    uint64_t preempted_ns;
    uint64_t samples;
    struct interval total_interval;
    struct interval self_interval;
    struct interval weight_interval; /* unless that is time */
    uint64_t self_weight;            /* of a weight that replaces time */
    uint64_t allocations;            /* with its callees', beside a weight in bytes of the heap */
};

struct figures figures_of(const struct view *view, uint32_t node);

/* The share of the view's weight that the frame is as wide as. */
struct share width_share(const struct view *view, uint32_t node);

/* Whether frames show how much of their width is this kind of wait. */
bool draws_wait(const struct view *view, enum metric metric);

/* Whether a frame without a time should say so. */
bool lacks_times(const struct view *view);

/* Depends on the name alone, so a function keeps its colour from run to run. */
unsigned name_colour(const struct frame *frame);

/* The time per call at which a colour ends. The last has no end. */
double heat_limit_ns(unsigned heat);

/* For a frame whose `heat` is a colour. */
double time_per_call(const struct view *view, const struct figures *figures);

#endif
