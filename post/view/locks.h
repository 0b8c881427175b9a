/* The locks of a view's selected threads, added up by lock and by path, and for each wait on a timeline the
 * hold that it waited for. Runs of one program share their locks. All results belong to the arena. */
#ifndef IFLAME_POST_VIEW_LOCKS_H
#define IFLAME_POST_VIEW_LOCKS_H

#include "post/view/lanes.h"
#include "post/view/view.h"

enum lock_role { LOCK_HOLDER, LOCK_WAITER, LOCK_ROLE_COUNT };

struct lock_row {
    const struct lock *lock;
    struct lock_figures sums;
    /* For each role, a use for each path, the heaviest first. */
    struct lock_use *paths[LOCK_ROLE_COUNT];
    size_t path_counts[LOCK_ROLE_COUNT];
};

struct lock_rows {
    struct lock_row *items; /* the longest waited for first */
    size_t count;
};

static inline uint64_t lock_role_ns(const struct lock_figures *figures, enum lock_role role)
{
    return role == LOCK_HOLDER ? figures->caused_ns : figures->waited_ns;
}

/* Whether any run's locks were observed, and so a lack of rows means that no thread waited. */
bool view_knows_locks(const struct view *view);

/* What to do about a run that has no record of locks. */
const char *remedy_for_unknown_locks(const struct run *run);

/* With `chosen_frames`, it has only the locks that were waited for or held within one of those. */
struct lock_rows list_locks(struct arena *arena, const struct view *view, const bool *chosen_frames);

/* "bank_lock", "mutex made in new_queue #2" */
const char *lock_title(struct arena *arena, const struct view *view, const struct lock *lock);

struct placed_span {
    const struct lock_span *span; /* or NULL */
    size_t lane;
};

struct lock_link {
    struct placed_span wait;
    struct placed_span hold; /* the one that overlaps the wait most, if any is on the lanes */
    uint64_t overlap_ns;
};

/* A link for each wait on the lanes, lane by lane. */
struct lock_link *link_lock_waits(struct arena *arena, const struct lanes *lanes, size_t *count);

#endif
