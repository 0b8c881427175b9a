/* What was counted in each module: the executable, and each library. */
#ifndef IFLAME_POST_VIEW_MODULES_H
#define IFLAME_POST_VIEW_MODULES_H

#include "post/view/view.h"

struct module_counts {
    const char *name;        /* of its file, as frames have it */
    uint64_t function_count; /* of those that counted their own calls; 0 in a module that is not counted */
    uint64_t calls;
};

struct modules {
    struct module_counts *items; /* in the arena, with the most calls first */
    size_t count;
    uint64_t zone_entries; /* which count as calls too, but belong to no module */
};

/* Lists the modules that the view's functions are in. Calls into a library are counted by their callers, and
 * so do not make it a counted module. */
struct modules list_modules_of_view(struct arena *arena, const struct view *view);

#endif
