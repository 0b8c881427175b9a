/* The colours of a profile's frames, which the SVG and the HTML page share. Their style sheets name them
 * c0, c1... by function, and t0, t1... by time per call, which is called heat here. */
#ifndef IFLAME_POST_WRITE_SVG_COLOURS_H
#define IFLAME_POST_WRITE_SVG_COLOURS_H

#include "post/model/profile.h"

enum { NAME_COLOURS = 12, HEAT_COLOURS = 8, ZONE_COLOUR = 97, LINE_COLOUR = 98, NO_COLOUR = 99 };

/* Depends on the name alone, so a function keeps its colour from run to run. */
unsigned name_colour(const struct frame *frame);

unsigned heat_colour(double ns_per_call);

/* The time per call at which a colour ends. The last has no end. */
double heat_limit_ns(unsigned heat);

#endif
