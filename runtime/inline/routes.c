#include "runtime/inline/routes.h"

#include "runtime/state/position.h"

enum { FEWEST_ROUTES = 8 };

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
    for (;; offset += sizeof route) {
        struct route *slot = &routes->slots[(offset & routes->mask) / sizeof route];
        if (slot->from && (slot->from != route.from || target_of(*slot)->key.descriptor != descriptor))
            continue;
        routes->count += !slot->from;
        *slot = route;
        return;
    }
}

static bool make_room(struct tree *tree)
{
    const struct routes *old = tree->counting.routes;
    size_t old_size = old ? old->mask / sizeof(struct route) + 1 : 0;
    if (old && old->count < old_size / 2)
        return true;
    size_t size = old ? 4 * old_size : FEWEST_ROUTES;
    struct routes *routes = iflame_arena_take(&tree->arena, sizeof *routes + size * sizeof(struct route));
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
    if (blocks->routes_are_full)
        return;
    struct pause pause;
    iflame_pause_begin(&pause);
    if (state->tree == thread->tree && !(blocks->routes_are_full = !make_room(thread->tree))) {
        /* One without a path is kept in no slot, where it could not be forgotten. */
        bool is_kept = !state->key.is_callback && state->key.kind != BLOCK_FIRST_TRUNCATED;
        insert(blocks->routes, (struct route){(uintptr_t)from, (uintptr_t)block | is_kept});
    }
    iflame_pause_end(&pause);
}

void iflame_routes_forget(struct tree *tree)
{
    struct routes *routes = tree->counting.routes;
    tree->counting.routes_are_full = false;
    if (!routes)
        return;
    for (size_t i = 0; i <= routes->mask / sizeof(struct route); i++)
        routes->slots[i].from = 0;
    routes->count = 0;
}
