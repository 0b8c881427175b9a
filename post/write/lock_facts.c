#include "post/write/lock_facts.h"

#include "post/write/json_values.h"

static void put_path(json_t *object, const char *key, const struct view *view, struct lock_path path)
{
    json_t *names = put_array(object, key);
    for (uint32_t i = 0; i < path.depth; i++)
        append(names, text(view->names[path.frames[i]]));
}

static void put_waits(json_t *object, const struct lock_figures *figures)
{
    put(object, "waits", integer(true, figures->waits));
    put(object, "open_waits", integer(true, figures->open_waits));
    put(object, "waited_ns", integer(true, figures->waited_ns));
    put(object, "longest_wait_ns", integer(figures->longest_ns != LONGEST_WAIT_UNKNOWN, figures->longest_ns));
}

/* The innermost function's id, by which it is found among the functions. */
static json_t *function_of(const struct view *view, struct lock_path path)
{
    for (uint32_t i = path.depth; i-- > 0;)
        if (frame_is_function(&view->profile->frames.items[path.frames[i]]))
            return text(format_id(view->profile->frames.items[path.frames[i]].id).text);
    return json_null();
}

static void add_paths(json_t *array, const struct view *view, const struct lock_row *row, enum lock_role role,
                      size_t limit)
{
    for (size_t i = 0; i < within_limit(row->path_counts[role], limit); i++) {
        const struct lock_use *use = &row->paths[role][i];
        json_t *object = append(array, json_object());
        put_path(object, "path", view, use->path);
        put(object, "function_id", function_of(view, use->path));
        if (role == LOCK_WAITER)
            put_waits(object, &use->figures);
        else
            put(object, "contention_ns", integer(true, use->figures.caused_ns));
    }
}

json_t *locks_to_json(const struct view *view, const bool *chosen_frames, size_t path_limit)
{
    if (!view_knows_locks(view))
        return json_null();
    SCOPED(arena_deinit) struct arena arena = {0};
    const struct lock_rows rows = list_locks(&arena, view, chosen_frames);
    json_t *locks = json_array();
    for (const struct lock_row *row = rows.items; row < rows.items + rows.count; row++) {
        const struct lock *lock = row->lock;
        json_t *object = append(locks, json_object());
        put(object, "id", text(format_id(lock->id).text));
        put(object, "name", text(lock_title(&arena, view, lock)));
        put(object, "kind",
            text(lock->variable && !lock->home ? NULL
                 : lock->is_read_write         ? "rwlock"
                                               : "mutex"));
        put(object, "named_by", text(lock->variable ? "variable" : lock->was_made ? "making" : "contention"));
        put(object, "merged", json_boolean(!lock->home && !lock->ordinal));
        put(object, "home", text(lock->home));
        put_path(object, "origin", view, lock->origin);
        put_waits(object, &row->sums);
        put(object, "contention_ns", integer(true, row->sums.caused_ns));
        add_paths(put_array(object, "holders"), view, row, LOCK_HOLDER, path_limit);
        add_paths(put_array(object, "waiters"), view, row, LOCK_WAITER, path_limit);
    }
    return locks;
}
