/* The events of a 'perf script' text, of which one is read.
 *
 * A processor with two kinds of core has a PMU for each, and perf splits what the user asked for as "cycles"
 * into "cpu_core/cycles/" and "cpu_atom/cycles/". Here these are one event again. */
#ifndef IFLAME_POST_READ_IMPORT_PERF_EVENTS_H
#define IFLAME_POST_READ_IMPORT_PERF_EVENTS_H

#include "post/read/import/perf_lines.h"
#include "post/support/pointer_map.h"

struct perf_event {
    const char *printed; /* "cpu_core/cycles/uP" */
    const char *name;    /* without the kind of core: "cycles:uP" */
    const char *unit;    /* nor modifiers: "cycles" */
    const char *key;     /* equal for the parts of one event */
    bool is_read;
};

/* Starts zeroed, but for the first two members. Events and texts belong to the arena. */
struct perf_events {
    struct arena *arena;
    const char *asked; /* with --event, or NULL for the first */

    struct pointer_map seen; /* by a hash of how they were printed; whoever made the struct frees this */
    const struct perf_event *chosen; /* NULL until a sample of it was seen */
    bool is_ambiguous;               /* `asked` fits other events as well */
};

/* Notes a sample's event, which is empty if perf printed none. Returns whether to read the sample. */
bool perf_events_select(struct perf_events *events, struct span printed);

/* The names for --event, with commas between, or NULL if there are none. */
const char *perf_events_list(const struct perf_events *events);

#endif
