#include "runtime/inline/routes.h"

#include "runtime/state/position.h"
#include "runtime/trace/records.h"

enum {
    FEWEST_ROUTES = 8,
    /* While paths are rationed, the table is a cache. It grows up to this size whatever the budget, and is
     * emptied once it has refused this many routes for each of its slots. */
    MOST_CACHED_ROUTES = 128 << 10,
    REFUSALS_PER_SLOT = 4,
};

void iflame_routes_use(const struct tree *tree)
{
    PASS_SYMBOL(thread).routes =
        tree->counting.routes ? (const void *)tree->counting.routes : &iflame_no_callee;
}

static const struct block_state *target_of(struct route route)
{
    return iflame_block_state((const struct pass_block *)(route.block & ~(uintptr_t)1));
}

/* A route that has led to a block of the same function is replaced. */
static void insert(struct routes *routes, struct route route)
{
    const struct pass_descriptor *descriptor = target_of(route)->key.descriptor;
    uintptr_t offset = (route.from + (uintptr_t)descriptor) * PASS_ROUTE_FACTOR >> PASS_ROUTE_SHIFT;
    /* First places cluster, so the step depends on the function. It is an odd number of slots. */
    for (;; offset += sizeof route + 8 * (uintptr_t)descriptor) {
        struct route *slot = &routes->slots[(offset & routes->mask) / sizeof route];
        if (slot->from && (slot->from != route.from || target_of(*slot)->key.descriptor != descriptor))
            continue;
        routes->count += !slot->from;
        *slot = route;
        return;
    }
}

static size_t size_of(const struct routes *routes)
{
    return routes ? routes->mask / sizeof(struct route) + 1 : 0;
}

static struct routes *allocate(struct tree *tree, size_t size)
{
    bool is_small = size <= MOST_CACHED_ROUTES;
    if (!is_small && iflame_records_fullness >= FULLNESS_RATIONING)
        return NULL;
    return iflame_arena_take_or_exceed(&tree->arena, sizeof(struct routes) + size * sizeof(struct route),
                                       is_small);
}

static bool make_room(struct tree *tree)
{
    const struct routes *old = tree->counting.routes;
    size_t old_size = size_of(old);
    if (old && old->count < old_size / 2)
        return true;
    size_t size = old ? 4 * old_size : FEWEST_ROUTES;
    struct routes *routes = allocate(tree, size);
    if (!routes)
        return false;
    routes->mask = (size - 1) * sizeof(struct route);
    for (size_t i = 0; i < old_size; i++)
        if (old->slots[i].from)
            insert(routes, old->slots[i]);
    tree->counting.routes = routes;
    iflame_routes_use(tree);
    return true;
}

void iflame_route_add(struct thread *thread, const void *from, struct pass_block *block)
{
    const struct block_state *state = iflame_block_state(block);
    struct blocks *blocks = &thread->tree->counting;
    if (blocks->refused_routes &&
        blocks->refused_routes++ < (size_of(blocks->routes) + FEWEST_ROUTES) * REFUSALS_PER_SLOT)
        return;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    if (state->tree == thread->tree) {
        if (blocks->refused_routes)
            iflame_routes_forget(thread->tree);
        blocks->refused_routes = !make_room(thread->tree);
        if (!blocks->refused_routes)
            insert(blocks->routes,
                   (struct route){(uintptr_t)from, (uintptr_t)block | !state->key.is_callback});
    }
    iflame_bookkeeping_end(&work);
}

void iflame_routes_forget(struct tree *tree)
{
    struct routes *routes = tree->counting.routes;
    tree->counting.refused_routes = 0;
    if (!routes)
        return;
    for (size_t i = 0; i < size_of(routes); i++)
        routes->slots[i].from = 0;
    routes->count = 0;
}
