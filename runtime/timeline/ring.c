#include "runtime/timeline/ring.h"

#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/trace/records.h"

enum {
    /* A chunk's size follows the ring's, so that a brief thread takes little and a busy one seldom stops. */
    SMALLEST_CHUNK = 512,
    LARGEST_CHUNK = 32 << 10,
    GROWTH_DIVISOR = 4,
    LEAST_CHUNKS_IN_FULL_RING = 16,
    REHEARSAL_BYTES = 4 << 10,
};
_Static_assert((int)LARGEST_CHUNK < TRACE_ONE_EVENT, "`filled` has 16 bits for the bytes");

static uint64_t *closing_sequence(struct chunk *chunk)
{
    return (uint64_t *)(void *)((char *)chunk + chunk->shared.record.size) - 1;
}

static uint32_t next_size(const struct ring *ring)
{
    uint64_t size = ring->size / GROWTH_DIVISOR;
    uint64_t share = iflame_settings.timeline_size / LEAST_CHUNKS_IN_FULL_RING;
    size = size < share ? size : share;
    size = size < SMALLEST_CHUNK ? SMALLEST_CHUNK : size > LARGEST_CHUNK ? LARGEST_CHUNK : size;
    return (uint32_t)size / TRACE_ALIGNMENT * TRACE_ALIGNMENT;
}

static struct chunk *add_chunk(struct tree *tree)
{
    struct ring *ring = &tree->ring;
    uint32_t size = next_size(ring);
    if (!tree->ref || (ring->oldest && ring->size + size > iflame_settings.timeline_size))
        return NULL;
    iflame_lock();
    struct chunk *chunk = NULL;
    if (!ring->oldest || ring->size + size <= iflame_records_largest_ring())
        chunk = iflame_records_reserve(TRACE_RECORD_EVENTS, size, WANTED_FOR_TIMELINE, NULL);
    if (chunk) {
        chunk->shared.thread = tree->ref;
        chunk->shared.events_at = sizeof *chunk;
        ring->size += size;
        iflame_records_publish();
    }
    iflame_unlock();
    return chunk;
}

static struct chunk *take_oldest(struct ring *ring)
{
    struct chunk *chunk = ring->oldest;
    if (!chunk)
        return NULL;
    ring->oldest = chunk->next;
    ring->losses.overwritten += chunk->shared.filled / TRACE_ONE_EVENT;
    ring->losses.overwritten_until = chunk->shared.closed_ticks;
    return chunk;
}

static void close_chunk(struct ring *ring, struct chunk *chunk)
{
    chunk->shared.closed_ticks = iflame_ticks();
    chunk->next = NULL;
    *(ring->oldest ? &ring->newest->next : &ring->oldest) = chunk;
    ring->newest = chunk;
}

static void enter_chunk(struct lane *lane, struct chunk *chunk)
{
    uint32_t capacity = chunk->shared.record.size - (uint32_t)(sizeof *chunk + sizeof(uint64_t));
    *lane = (struct lane){.chunk = chunk, .room = capacity - LONGEST_EVENT};
}

/* The fences pair with a reader of the live file, which goes through a chunk from its start to its end. */
static void open_chunk(struct ring *ring, struct chunk *chunk)
{
    *closing_sequence(chunk) = ++ring->sequence;
    chunk->shared.losses = ring->losses;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    chunk->shared.filled = 0;
    chunk->shared.closed_ticks = 0;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    chunk->shared.sequence = ring->sequence;
}

bool iflame_ring_advance(struct tree *tree, struct lane *lane)
{
    struct ring *ring = &tree->ring;
    if (lane->chunk)
        close_chunk(ring, lane->chunk);
    *lane = (struct lane){0};
    struct chunk *chunk = iflame_settings.timeline_size ? add_chunk(tree) : NULL;
    if (!chunk && !(chunk = take_oldest(ring))) {
        ring->is_off = ring->size == 0;
        return false;
    }
    open_chunk(ring, chunk);
    enter_chunk(lane, chunk);
    return true;
}

void iflame_ring_count_drop(struct ring *ring)
{
    struct chunk *chunk = ring->usual.chunk ? ring->usual.chunk : ring->spare.chunk;
    ring->losses.dropped++;
    if (chunk)
        chunk->shared.losses.dropped = ring->losses.dropped;
}

void iflame_ring_rehearse(struct ring *ring)
{
    static struct {
        struct chunk chunk;
        uint8_t events[REHEARSAL_BYTES];
    } scratch;
    scratch.chunk.shared.record.size = sizeof scratch;
    scratch.chunk.shared.filled = 0;
    ring->is_off = iflame_settings.timeline_size == 0;
    ring->oldest = NULL;
    enter_chunk(&ring->usual, &scratch.chunk);
}
