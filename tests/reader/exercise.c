#include "tests/reader/exercise.h"

#include "post/commands/readers.h"
#include "post/support/numbers.h"

#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_split(const struct measures *measures)
{
    const uint64_t *values = measures->values;
    uint64_t waits = saturating_add(values[METRIC_BLOCKED_NS], values[METRIC_PREEMPTED_NS]);
    assert(!measures_know(measures, METRIC_CPU_NS) || values[METRIC_SELF_NS] == UINT64_MAX ||
           values[METRIC_SELF_NS] == saturating_add(values[METRIC_CPU_NS], waits));
}

static void check_timeline(const struct profile *profile, const struct timeline *timeline)
{
    for (uint32_t i = 1; i < timeline->path_count; i++)
        assert(timeline->paths[i].parent < i && timeline->paths[i].frame < profile->frames.count);
    for (size_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        assert(event->kind < EVENT_KIND_COUNT && (i == 0 || event[-1].start_ns <= event->start_ns));
        assert(event->subject <
               (event->kind == EVENT_MARK ? timeline->mark_name_count : timeline->path_count));
        assert(event->start_ns <= timeline->end_ns &&
               event->duration_ns <= timeline->end_ns - event->start_ns);
    }
    for (size_t i = 0; i < timeline->slowest_count; i++)
        assert(timeline->slowest[i].path > 0 && timeline->slowest[i].path < timeline->path_count);
    assert(timeline->start_ns <= timeline->complete_from_ns &&
           timeline->complete_from_ns <= timeline->end_ns);
}

static void check_thread(const struct profile *profile, const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->stack_depth; i++)
        assert(thread->stack[i] < profile->frames.count);
    if (thread->timeline)
        check_timeline(profile, thread->timeline);
    /* A call that changes labels has its whole duration in one of the parts that share its time. */
    bool is_split = thread->labels || thread_next_part(thread);
    uint64_t *totals = allocate(thread->tree.count, sizeof(*totals));
    for (uint32_t i = thread->tree.count - 1; i > ROOT_NODE; i--) {
        const struct node *node = &thread->tree.nodes[i];
        assert(node->parent < i && node->frame < profile->frames.count);
        if (!profile->runs->is_imported)
            check_split(&node->measures);
        totals[i] = saturating_add(totals[i], node->measures.values[METRIC_SELF_NS]);
        totals[node->parent] = saturating_add(totals[node->parent], totals[i]);
        assert(!node->measures.durations || is_split || node->measures.durations->longest_ns <= totals[i]);
    }
    free(totals);
}

static void check_heap(const struct heap *heap)
{
    assert(heap->counts.live_bytes <= heap->counts.greatest_bytes);
    for (size_t i = 0; i < heap->step_count; i++) {
        const struct heap_step *step = &heap->steps[i];
        assert(step->start_ns <= step->end_ns && step->last <= step->greatest);
        assert(i == 0 || step[-1].end_ns <= step->start_ns);
    }
}

bool exercise_reader(const uint8_t *bytes, size_t size)
{
    int descriptor = memfd_create("input", MFD_CLOEXEC);
    ssize_t written = write(descriptor, bytes, size);
    assert(written == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);

    struct reader *reader =
        reader_create(input_formats, &(struct read_options){.lines = true, .timeline = TIMELINE_EVENTS});
    struct profile profile;
    profile_init(&profile);
    struct error error = {0};
    bool opened = reader_read(reader, path, &profile, &error);
    assert(opened ? profile.run_count >= 1 : error.cause && error.remedy);
    for (const struct thread *thread = opened ? profile.runs->threads : NULL; thread; thread = thread->next)
        check_thread(&profile, thread);
    for (const struct heap *heap = opened ? profile.runs->heaps : NULL; heap; heap = heap->next)
        check_heap(heap);

    error_deinit(&error);
    profile_deinit(&profile);
    reader_destroy(reader);
    close(descriptor);
    return opened;
}
