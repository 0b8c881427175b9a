/* The records of locks, of their uses by a thread's part, and of their spans on a timeline. Locks are
 * numbered through the whole file, and each comes just before the first record that refers to it.
 *
 * - LOCK has an id, flags, ordinal, variable, home, and a list of the origin's frames.
 * - LOCK_USES is a list of lock, a list of frames, waits, open waits, time waited, the longest wait and
 *   contention.
 * - LOCK_SPANS is a list of start, duration, lock, and twice the path plus 1 for a hold. */
#include "post/formats/saved/records.h"

enum { USE_SIZE_LEAST = 7, SPAN_SIZE_LEAST = 4 };
enum { WAS_MADE = 1 << 0, IS_READ_WRITE = 1 << 1 };

static void pack_path(struct saving *saving, struct lock_path path)
{
    pack_number(&saving->body, path.depth);
    for (uint32_t i = 0; i < path.depth; i++)
        pack_number(&saving->body, saving->frame_numbers[path.frames[i]]);
}

static struct lock_path unpack_path(struct loading *loading, struct unpacker *body)
{
    uint32_t depth = unpack_count(body, 1);
    uint32_t *frames = arena_allocate(loading->arena, depth, sizeof(*frames));
    for (uint32_t i = 0; i < depth; i++)
        frames[i] = unpack_called_frame(loading, body);
    return (struct lock_path){frames, depth};
}

static void mark_path(uint32_t *used, struct lock_path path)
{
    for (uint32_t i = 0; i < path.depth; i++)
        used[path.frames[i]] = true;
}

void mark_frames_of_locks(uint32_t *used, const struct thread *part)
{
    for (const struct lock_use *use = part->lock_uses; use; use = use->next) {
        mark_path(used, use->path);
        mark_path(used, use->lock->origin);
    }
    for (size_t i = 0; part->timeline && i < part->timeline->lock_span_count; i++)
        mark_path(used, part->timeline->lock_spans[i].lock->origin);
}

static void save_lock_once(struct saving *saving, const struct lock *lock)
{
    uint32_t next = (uint32_t)saving->lock_numbers.count;
    if (map_intern(&saving->lock_numbers, (uintptr_t)lock, next) != next)
        return;
    pack_number(&saving->body, lock->id);
    pack_number(&saving->body, (lock->was_made ? WAS_MADE : 0) | (lock->is_read_write ? IS_READ_WRITE : 0));
    pack_number(&saving->body, lock->ordinal);
    pack_text(&saving->body, lock->variable ? lock->variable : "");
    pack_text(&saving->body, lock->home ? lock->home : "");
    pack_path(saving, lock->origin);
    end_record(saving, SAVED_LOCK);
}

static const char *unpack_text_or_none(struct loading *loading, struct unpacker *body)
{
    const char *text = unpack_text(body);
    return *text ? arena_copy(loading->arena, text) : NULL;
}

void load_saved_lock(struct loading *loading, struct unpacker *body)
{
    struct lock *lock = arena_allocate(loading->arena, 1, sizeof(*lock));
    lock->id = unpack_number(body);
    uint64_t flags = unpack_number(body);
    lock->was_made = flags & WAS_MADE;
    lock->is_read_write = flags & IS_READ_WRITE;
    lock->ordinal = (uint32_t)unpack_at_most(body, UINT32_MAX);
    lock->variable = unpack_text_or_none(loading, body);
    lock->home = unpack_text_or_none(loading, body);
    lock->origin = unpack_path(loading, body);
    APPEND_TO(loading->locks, loading->lock_count, loading->lock_capacity, lock);
}

/* NULL after a failure. */
static const struct lock *unpack_lock(const struct loading *loading, struct unpacker *body)
{
    uint64_t number = unpack_number(body);
    return unpack_require(body, number < loading->lock_count) ? loading->locks[number] : NULL;
}

void save_lock_uses(struct saving *saving, const struct thread *part)
{
    size_t count = 0;
    for (const struct lock_use *use = part->lock_uses; use; use = use->next, count++)
        save_lock_once(saving, use->lock);
    if (count == 0)
        return;
    pack_number(&saving->body, count);
    for (const struct lock_use *use = part->lock_uses; use; use = use->next) {
        pack_number(&saving->body, map_find(&saving->lock_numbers, (uintptr_t)use->lock));
        pack_path(saving, use->path);
        pack_number(&saving->body, use->figures.waits);
        pack_number(&saving->body, use->figures.open_waits);
        pack_number(&saving->body, use->figures.waited_ns);
        pack_number(&saving->body, use->figures.longest_ns);
        pack_number(&saving->body, use->figures.caused_ns);
    }
    end_record(saving, SAVED_LOCK_USES);
}

void load_saved_lock_uses(struct loading *loading, struct unpacker *body)
{
    uint32_t count = unpack_count(body, USE_SIZE_LEAST);
    struct lock_use *uses = arena_allocate(loading->arena, count, sizeof(*uses));
    for (uint32_t i = 0; i < count; i++) {
        struct lock_use *use = &uses[i];
        use->next = i + 1 < count ? use + 1 : NULL;
        use->lock = unpack_lock(loading, body);
        use->path = unpack_path(loading, body);
        use->figures.waits = unpack_number(body);
        use->figures.open_waits = unpack_number(body);
        use->figures.waited_ns = unpack_number(body);
        use->figures.longest_ns = unpack_number(body);
        use->figures.caused_ns = unpack_number(body);
    }
    if (count && !body->failed)
        loading->part->lock_uses = uses;
}

void save_lock_spans(struct saving *saving, const struct timeline *timeline)
{
    if (timeline->lock_span_count == 0)
        return;
    const struct lock_span *end = timeline->lock_spans + timeline->lock_span_count;
    for (const struct lock_span *span = timeline->lock_spans; span < end; span++)
        save_lock_once(saving, span->lock);
    pack_number(&saving->body, timeline->lock_span_count);
    for (const struct lock_span *span = timeline->lock_spans; span < end; span++) {
        pack_number(&saving->body, span->start_ns);
        pack_number(&saving->body, span->duration_ns);
        pack_number(&saving->body, map_find(&saving->lock_numbers, (uintptr_t)span->lock));
        pack_number(&saving->body, 2 * (uint64_t)span->path + span->is_hold);
    }
    end_record(saving, SAVED_LOCK_SPANS);
}

void load_saved_lock_spans(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = loading->thread->timeline;
    uint32_t count = unpack_count(body, SPAN_SIZE_LEAST);
    timeline->lock_spans = arena_allocate(loading->arena, count, sizeof(*timeline->lock_spans));
    for (struct lock_span *span = timeline->lock_spans; span < timeline->lock_spans + count; span++) {
        span->start_ns = unpack_at_most(body, timeline->end_ns);
        span->duration_ns = unpack_at_most(body, timeline->end_ns - span->start_ns);
        span->lock = unpack_lock(loading, body);
        uint64_t tagged = unpack_at_most(body, 2 * (uint64_t)timeline->path_count - 1);
        span->path = (uint32_t)(tagged / 2);
        span->is_hold = tagged % 2;
    }
    timeline->lock_span_count = body->failed ? 0 : count;
}
