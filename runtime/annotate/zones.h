/* Zones. Each is entered as a call that was inlined into the frame below it, and has the address of its
 * name's text for that of a function. All safe in a signal handler. */
#ifndef IFLAME_ZONES_H
#define IFLAME_ZONES_H

#include "runtime/annotate/texts.h"
#include "runtime/record/stack.h"

struct thread;

/* The zones that a thread was too deep for, all begun with `under` as its top frame. */
struct refused_zones {
    const struct frame *under;
    uint64_t count;
};

/* Returns what iflame_zones_end_scope needs to end this very zone. */
size_t iflame_zones_begin(const char *name);
void iflame_zones_end(void);
void iflame_zones_end_scope(size_t scope);

/* The name of the zone with this address, or NULL for a function. */
static inline const char *iflame_zone_name(uintptr_t address)
{
    return address - (uintptr_t)iflame_texts < sizeof iflame_texts ? ((struct user_text *)address)->string
                                                                   : NULL;
}

/* The zone that was begun last, and the frame below it and all the zones in a row with it. A loop that ends
 * no zone makes a long row. */
struct zone_run {
    struct frame *top, *under;
};

static inline bool iflame_frame_is_zone(const struct frame *frame)
{
    return iflame_frame_address(frame) - (uintptr_t)iflame_texts < sizeof iflame_texts;
}

/* Returns `frame`, or a lower one if only zones are left out thereby. */
struct frame *iflame_skip_zones(const struct thread *thread, struct frame *frame);

/* For a call or zone that is about to end: counts the zones that it has left open. */
void iflame_zones_note_unended(const struct frame *ending);

#endif
