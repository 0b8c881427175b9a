/* A tree's sites in the trace. Needs signals blocked, and takes the process lock when it must grow. */
#ifndef IFLAME_SITES_H
#define IFLAME_SITES_H

#include "runtime/trace_format.h"

#include <stdbool.h>

struct tree;

/* Which new sites give way first as the budget fills. The last may use some of what paths must leave. */
enum site_rank { SITE_COMMON, SITE_MAIN, SITE_VITAL };

struct site_key {
    trace_ref parent;
    enum trace_site_kind kind;
    trace_ref code;
    uint64_t address;
    enum site_rank rank; /* tells no sites apart */
    trace_ref call;
};

/* Finds or makes a site; NULL if there is no room. */
struct trace_site *iflame_site(struct tree *tree, struct site_key key, trace_ref *ref);

/* Only finds one, or returns NULL. `ref` may be NULL. Safe in a hook. */
struct trace_site *iflame_site_find(const struct tree *tree, struct site_key key, trace_ref *ref);

/* Adds samples or waits that have just ended to a site, and to the history. */
bool iflame_site_add(struct tree *tree, struct site_key key, uint64_t count, uint64_t ns);

#endif
