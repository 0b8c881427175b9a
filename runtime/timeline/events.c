/* trace_format.h gives the encoding. An event counts once `filled` has grown over it. */
#include "runtime/timeline/events.h"

#include "runtime/timeline/ring.h"

struct event {
    enum trace_event_kind kind;
    trace_ref subject;
    uint64_t start, end;
};

static inline uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static inline uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

/* A call mostly starts just after the previous event, or else ends just after it. */
static inline uint8_t *put_short_form(uint8_t *at, struct lane *lane, const struct event *event)
{
    uint32_t node = event->subject / TRACE_NODE_UNIT;
    bool by_end = event->start < lane->ticks;
    at = put_number(at, (zigzag((uint64_t)node - lane->node) << 1 | by_end) + 1);
    at = put_number(at, (by_end ? event->end : event->start) - lane->ticks);
    lane->node = node;
    return at;
}

static uint8_t *put_long_form(uint8_t *at, const struct lane *lane, const struct event *event)
{
    *at++ = 0;
    *at++ = (uint8_t)event->kind;
    at = put_number(at, event->subject);
    return put_number(at, zigzag(event->end - lane->ticks));
}

__attribute__((always_inline)) static inline bool put_event(struct lane *lane, struct event event)
{
    struct chunk *chunk = lane->chunk;
    if (UNLIKELY(!chunk || chunk->shared.filled % TRACE_ONE_EVENT >= lane->room))
        return false;
    /* Counters on different cores can disagree a little. */
    event.start = event.start < event.end ? event.start : event.end;
    uint32_t filled = chunk->shared.filled;
    uint8_t *first = (uint8_t *)(chunk + 1) + filled % TRACE_ONE_EVENT;
    uint8_t *at = LIKELY(event.kind == TRACE_EVENT_CALL && event.end >= lane->ticks)
                      ? put_short_form(first, lane, &event)
                      : put_long_form(first, lane, &event);
    at = put_number(at, event.end - event.start);
    lane->ticks = event.end;
    /* Pairs with a reader of the live file, which reads `filled` before the events. */
    __atomic_store_n(&chunk->shared.filled, filled + TRACE_ONE_EVENT + (uint32_t)(at - first),
                     __ATOMIC_RELEASE);
    return true;
}

/* With signals blocked. */
static void add_event(struct tree *tree, struct event event)
{
    struct ring *ring = &tree->ring;
    struct lane *lane = ring->writer ? &ring->spare : &ring->usual;
    while (!ring->is_off && !put_event(lane, event)) {
        if (!iflame_ring_advance(tree, lane)) {
            iflame_ring_count_drop(ring);
            return;
        }
    }
}

/* A signal handler may have forked since `tree` was read. */
__attribute__((noinline)) static void add_in_bookkeeping(struct tree *tree, enum trace_event_kind kind,
                                                         trace_ref subject, uint64_t start, uint64_t end)
{
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    if (tree == iflame_local.thread->tree)
        add_event(tree, (struct event){kind, subject, start, end});
    iflame_bookkeeping_end(&work);
}

__attribute__((always_inline)) static inline void add_in_hook(struct tree *tree, struct event event)
{
    struct ring *ring = &tree->ring;
    if (ring->is_off)
        return;
    if (LIKELY(!ring->writer)) {
        ring->writer = iflame_local.top;
        SIGNAL_FENCE();
        bool added = put_event(&ring->usual, event);
        SIGNAL_FENCE();
        ring->writer = NULL;
        if (LIKELY(added))
            return;
    }
    add_in_bookkeeping(tree, event.kind, event.subject, event.start, event.end);
}

__attribute__((always_inline)) static inline void add_call(struct thread *thread, enum trace_event_kind kind,
                                                           const struct node *node, uint64_t start,
                                                           uint64_t end)
{
    /* A signal handler that forks changes the tree, so the node is judged after that is read. */
    struct tree *tree = thread->tree;
    SIGNAL_FENCE();
    if (!iflame_node_is_inherited(node))
        add_in_hook(tree, (struct event){kind, node->details->ref, start, end});
}

void iflame_timeline_call(struct thread *thread, const struct node *node, uint64_t start, uint64_t end)
{
    add_call(thread, TRACE_EVENT_CALL, node, start, end);
}

void iflame_timeline_suspended(struct thread *thread, const struct node *node, uint64_t start, uint64_t end)
{
    add_call(thread, TRACE_EVENT_SUSPENDED_CALL, node, start, end);
}

void iflame_timeline_waited(struct thread *thread, const struct frame *frame, enum trace_event_kind kind,
                            uint64_t start, uint64_t end)
{
    const struct node *node = frame->node;
    if (!thread->suspended && end > start)
        add_event(thread->tree,
                  (struct event){kind, node == &iflame_no_node ? 0 : node->details->ref, start, end});
}

void iflame_timeline_lock(struct thread *thread, enum trace_event_kind kind, trace_ref account,
                          uint64_t start, uint64_t end)
{
    if (!thread->suspended)
        add_event(thread->tree, (struct event){kind, account, start, end});
}

void iflame_timeline_paused(struct thread *thread, uint64_t start, uint64_t end)
{
    add_event(thread->tree, (struct event){TRACE_EVENT_PAUSED, 0, start, end});
    thread->tree->ring.paused_until = thread->tree->sightings.void_until = end;
}

void iflame_timeline_resumed(struct thread *thread, uint64_t ticks)
{
    iflame_timeline_paused(thread, thread->tree->ring.paused_until, ticks);
}

/* It has no frame of its own by which to tell that a handler jumped out of it, so it blocks signals. */
void iflame_timeline_mark(const char *name)
{
    struct thread *thread = iflame_thread_ready(0);
    if (!thread || thread->suspended)
        return;
    struct user_text *text = iflame_text_intern(TEXT_MARK, name);
    if (thread->tree->ring.is_off)
        return;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    uint64_t now = iflame_local.bookkeeping_start;
    add_event(thread->tree, (struct event){TRACE_EVENT_MARK, iflame_text_ref(text), now, now});
    iflame_bookkeeping_end(&work);
}

/* The lane may be ahead of its chunk, so the chunk takes no more. */
void iflame_timeline_recover(struct thread *thread)
{
    struct ring *ring = &thread->tree->ring;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    ring->usual.room = 0;
    ring->writer = NULL;
    iflame_ring_count_drop(ring);
    iflame_bookkeeping_end(&work);
}
