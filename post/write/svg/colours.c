#include "post/write/svg/colours.h"

#include "post/model/paths/openmp.h"
#include "post/support/hash.h"

unsigned name_colour(const struct frame *frame)
{
    if (frame->kind == FRAME_ZONE)
        return ZONE_COLOUR;
    if (!frame_is_function(frame) || frame_is_barrier(frame))
        return frame->kind == FRAME_LINE ? LINE_COLOUR : NO_COLOUR;
    return (unsigned)(hash_text(frame->name, 0) % NAME_COLOURS);
}

double heat_limit_ns(unsigned heat)
{
    static const double limits[HEAT_COLOURS - 1] = {1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    return limits[heat];
}

unsigned heat_colour(double ns_per_call)
{
    unsigned heat = 0;
    while (heat < HEAT_COLOURS - 1 && ns_per_call >= heat_limit_ns(heat))
        heat++;
    return heat;
}
