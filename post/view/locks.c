#include "post/view/locks.h"

#include "post/support/hash.h"

#include <ctype.h>
#include <stdlib.h>

/* How many holds a wait is compared with. */
enum { MOST_HOLDS = 4096, MOST_LATER_HOLDS = 64 };

bool view_knows_locks(const struct view *view)
{
    FOR_EACH_THREAD (run, thread, view->profile->runs)
        if (measures_know(&thread->sums, METRIC_CONTENTION_NS) || thread->lock_uses)
            return true;
    return false;
}

const char *remedy_for_unknown_locks(const struct run *run)
{
    if (run->is_imported)
        return "Only iflame's own traces have that.";
    if (run_is_pulled(run))
        return "The database does not keep locks. Name the traces that were pushed.";
    return "Link the executable with this release of iflame-cc or iflame-c++, and run it again. "
           "It must not define pthread_mutex_lock itself, as clang's sanitizers do.";
}

static void add_figures(struct lock_figures *into, const struct lock_figures *from)
{
    saturating_add_to(&into->waits, from->waits);
    saturating_add_to(&into->open_waits, from->open_waits);
    saturating_add_to(&into->waited_ns, from->waited_ns);
    saturating_add_to(&into->caused_ns, from->caused_ns);
    into->longest_ns = greatest_number(into->longest_ns, from->longest_ns);
}

struct uses {
    struct lock_use *items;
    size_t count, capacity;
};

static int compare_by_lock(const void *left, const void *right)
{
    const struct lock_use *a = left, *b = right;
    return compare_numbers(a->lock->id, b->lock->id);
}

/* One for each lock and path, with those of a lock together. */
static struct uses merge_uses(const struct profile *profile)
{
    struct uses uses = {0};
    uses.items = grow(NULL, &uses.capacity, 1, sizeof(*uses.items));
    SCOPED(map_deinit) struct map places = {0};
    FOR_EACH_THREAD (run, part, profile->runs) {
        for (const struct lock_use *use = part->selected ? part->lock_uses : NULL; use; use = use->next) {
            uint64_t key = hash_bytes(use->path.frames, use->path.depth * sizeof(uint32_t), use->lock->id);
            uint32_t place = map_intern(&places, key, (uint32_t)uses.count);
            if (place == uses.count)
                APPEND(&uses, (struct lock_use){.lock = use->lock, .path = use->path});
            add_figures(&uses.items[place].figures, &use->figures);
        }
    }
    qsort(uses.items, uses.count, sizeof(*uses.items), compare_by_lock);
    return uses;
}

static int compare_in_role(const void *left, const void *right, void *role)
{
    const struct lock_use *a = left, *b = right;
    return compare_numbers(lock_role_ns(&b->figures, *(enum lock_role *)role),
                           lock_role_ns(&a->figures, *(enum lock_role *)role));
}

static struct lock_row make_row(struct arena *arena, const struct lock_use *uses, size_t count)
{
    struct lock_row row = {.lock = uses->lock};
    for (size_t i = 0; i < count; i++)
        add_figures(&row.sums, &uses[i].figures);
    for (enum lock_role role = 0; role < LOCK_ROLE_COUNT; role++) {
        row.paths[role] = arena_allocate(arena, count, sizeof(*uses));
        for (size_t i = 0; i < count; i++)
            if (lock_role_ns(&uses[i].figures, role) || (role == LOCK_WAITER && uses[i].figures.waits))
                row.paths[role][row.path_counts[role]++] = uses[i];
        qsort_r(row.paths[role], row.path_counts[role], sizeof(*uses), compare_in_role, &role);
    }
    return row;
}

static bool is_chosen(struct lock_path path, const bool *chosen_frames)
{
    for (uint32_t i = 0; chosen_frames && i < path.depth; i++)
        if (chosen_frames[path.frames[i]])
            return true;
    return !chosen_frames;
}

static int compare_rows(const void *left, const void *right)
{
    const struct lock_row *a = left, *b = right;
    int order = compare_numbers(b->sums.waited_ns, a->sums.waited_ns);
    return order ? order : compare_numbers(b->sums.caused_ns, a->sums.caused_ns);
}

struct lock_rows list_locks(struct arena *arena, const struct view *view, const bool *chosen_frames)
{
    const struct uses uses = merge_uses(view->profile);
    struct lock_rows rows = {arena_allocate(arena, uses.count, sizeof(*rows.items)), 0};
    for (size_t first = 0, end = 0; first < uses.count; first = end) {
        bool is_listed = false;
        for (; end < uses.count && uses.items[end].lock->id == uses.items[first].lock->id; end++)
            is_listed |= is_chosen(uses.items[end].path, chosen_frames);
        if (is_listed)
            rows.items[rows.count++] = make_row(arena, &uses.items[first], end - first);
    }
    free(uses.items);
    qsort(rows.items, rows.count, sizeof(*rows.items), compare_rows);
    return rows;
}

/* "Mutex::Lock" and "take_lock", but not "read_block". */
static bool is_wrapper(const char *name)
{
    for (const char *at = name; (at = strstr(at, "lock")); at++)
        if (at == name || !isalpha((unsigned char)at[-1]))
            return true;
    return strstr(name, "Lock") || strcasestr(name, "mutex");
}

/* A program's own wrappers are the innermost calls of all its locks, and so tell none from another. */
static const char *name_origin(const struct view *view, struct lock_path origin)
{
    for (uint32_t i = origin.depth; i-- > 0;)
        if (i == 0 || !is_wrapper(view->names[origin.frames[i]]))
            return view->names[origin.frames[i]];
    return "[unknown path]";
}

const char *lock_title(struct arena *arena, const struct view *view, const struct lock *lock)
{
    static const char *const kinds[2][2] = {{"other mutexes", "mutex"}, {"other rwlocks", "rwlock"}};
    if (lock->variable)
        return lock->variable;
    const char *title =
        arena_print(arena, "%s %s in %s", kinds[lock->is_read_write][lock->ordinal > 0],
                    lock->was_made ? "made" : "first contended", name_origin(view, lock->origin));
    return lock->ordinal > 1 ? arena_print(arena, "%s #%u", title, lock->ordinal) : title;
}

static uint64_t end_of(const struct lock_span *span)
{
    return span->start_ns + span->duration_ns;
}

/* By lock, which also tells the run, and then by end. */
static int compare_holds(const void *left, const void *right)
{
    const struct lock_span *a = ((const struct placed_span *)left)->span;
    const struct lock_span *b = ((const struct placed_span *)right)->span;
    int order = compare_numbers((uintptr_t)a->lock, (uintptr_t)b->lock);
    return order ? order : compare_numbers(end_of(a), end_of(b));
}

static void find_hold(struct lock_link *link, const struct placed_span *holds, size_t count)
{
    const struct lock_span *wait = link->wait.span;
    const struct placed_span start = {&(struct lock_span){.start_ns = wait->start_ns, .lock = wait->lock}, 0};
    size_t first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_holds(&holds[middle], &start) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t later = 0;
    for (size_t i = first; i < count && i < first + MOST_HOLDS && later < MOST_LATER_HOLDS; i++) {
        const struct lock_span *hold = holds[i].span;
        if (hold->lock != wait->lock)
            break;
        later += end_of(hold) > end_of(wait);
        uint64_t overlap_ns = saturating_subtract(least_number(end_of(hold), end_of(wait)),
                                                  greatest_number(hold->start_ns, wait->start_ns));
        if (overlap_ns > link->overlap_ns)
            *link = (struct lock_link){link->wait, holds[i], overlap_ns};
    }
}

struct lock_link *link_lock_waits(struct arena *arena, const struct lanes *lanes, size_t *count)
{
    size_t span_count = 0, hold_count = 0;
    for (size_t lane = 0; lane < lanes->count; lane++)
        span_count += lanes->items[lane].thread->timeline->lock_span_count;
    struct lock_link *links = arena_allocate(arena, span_count, sizeof(*links));
    SCOPED_FREE struct placed_span *holds = allocate(span_count, sizeof(*holds));
    *count = 0;
    for (size_t lane = 0; lane < lanes->count; lane++) {
        const struct timeline *timeline = lanes->items[lane].thread->timeline;
        for (size_t i = 0; i < timeline->lock_span_count; i++) {
            const struct lock_span *span = &timeline->lock_spans[i];
            *(span->is_hold ? &holds[hold_count++] : &links[(*count)++].wait) =
                (struct placed_span){span, lane};
        }
    }
    qsort(holds, hold_count, sizeof(*holds), compare_holds);
    for (size_t i = 0; i < *count; i++)
        find_hold(&links[i], holds, hold_count);
    return links;
}
