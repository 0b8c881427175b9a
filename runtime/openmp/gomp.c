/* Regions and tasks as gcc compiles them: each is a function and a block of data, which the library passes to
 * it. We hand the library our own function, and a block that leads to the program's. */
#include "runtime/openmp/entries.h"
#include "runtime/openmp/frames.h"
#include "runtime/support/text.h"

/* The places of an entry's arguments. */
enum { CODE, DATA, COPY, SIZE, ALIGNMENT, TASK_IS_DEFERRABLE, TASK_FLAGS, LOOP_FLAGS = TASK_IS_DEFERRABLE };
/* As gcc's gomp-constants.h has them. */
enum { LOOP_REDUCES = 1 << 12, TASK_IS_DETACHED = 1 << 13 };

struct region {
    uintptr_t reductions; /* the library looks for these at the start of the data */
    const struct construct *construct;
    void (*code)(void *data);
    void *data;
    bool is_league; /* of teams, which share no barrier */
};

static void iflame_run_gomp_region(const struct region *region)
{
    const struct construct_call call = ENTER_CONSTRUCT(region->construct);
    iflame_team_note_number((uint32_t)iflame_openmp.gomp.thread_number());
    region->code(region->data);
    if (!region->is_league)
        iflame_openmp_join(&iflame_openmp.gomp, ENTRY_GOMP_barrier, 0, 0);
    iflame_construct_leave(&call);
}

uintptr_t iflame_gomp_region(enum openmp_entry entry, uintptr_t *words)
{
    bool is_league = entry == ENTRY_GOMP_teams_reg;
    const struct region region = {
        entry == ENTRY_GOMP_parallel_reductions ? *(const uintptr_t *)words[DATA] : 0,
        iflame_construct_here(is_league ? TRACE_CONSTRUCT_LEAGUE : TRACE_CONSTRUCT_REGION, words[CODE]),
        (void (*)(void *))words[CODE], (void *)words[DATA], is_league};
    if (region.construct) {
        words[CODE] = (uintptr_t)iflame_run_gomp_region;
        words[DATA] = (uintptr_t)&region;
    }
    return iflame_openmp_call(entry, words);
}

enum { ONE_EVENT = 1, TWO_BOUNDS };

/* The library copies this, and the program's data that follows it, for each task. */
struct task {
    /* The library uses the start of the data: it writes a loop's bounds or a detached task's event there, and
     * finds a loop's reductions behind the bounds. */
    uintptr_t library_words[3];
    uint32_t written_count; /* of those: ONE_EVENT, TWO_BOUNDS or 0 */
    uint32_t data_at;
    const struct construct *construct;
    void (*code)(void *data);
    /* If the program copies its data itself: */
    void (*copy)(void *to, void *from);
    void *source;
};

static void pass_on_written_words(const struct task *task, void *data)
{
    for (uint32_t i = 0; i < task->written_count; i++)
        ((uintptr_t *)data)[i] = task->library_words[i];
}

static void iflame_run_gomp_task(struct task *task)
{
    void *data = (char *)task + task->data_at;
    pass_on_written_words(task, data);
    const struct construct_call call = ENTER_CONSTRUCT(task->construct);
    task->code(data);
    iflame_construct_leave(&call);
}

/* The program's copy moves an event to where it wants it. A loop's bounds may have been written already. */
static void iflame_copy_gomp_task(struct task *to, const struct task *from)
{
    iflame_copy(&to->written_count, &from->written_count, sizeof *to - sizeof to->library_words);
    if (from->written_count == ONE_EVENT) {
        pass_on_written_words(from, from->source);
        to->written_count = 0;
    }
    from->copy((char *)to + from->data_at, from->source);
}

/* Undeferred tasks run as a part of their maker, as they do under clang. */
uintptr_t iflame_gomp_task(enum openmp_entry entry, uintptr_t *words)
{
    bool is_loop = entry != ENTRY_GOMP_task;
    const struct construct *construct =
        is_loop || (uint8_t)words[TASK_IS_DEFERRABLE] ? iflame_construct_here(TRACE_CONSTRUCT_TASK, 0) : NULL;
    if (!construct)
        return iflame_openmp_call(entry, words);
    const uintptr_t *data = (const uintptr_t *)words[DATA];
    size_t alignment = words[ALIGNMENT] > _Alignof(struct task) ? words[ALIGNMENT] : _Alignof(struct task);
    size_t data_at = iflame_round_up(sizeof(struct task), alignment);
    size_t inline_size = words[COPY] ? 0 : words[SIZE];
    void *room = __builtin_alloca(alignment + data_at + inline_size);
    bool is_detached = !is_loop && data && words[TASK_FLAGS] & TASK_IS_DETACHED;
    struct task *task = (struct task *)iflame_round_up((uintptr_t)room, alignment);
    *task = (struct task){
        .library_words = {is_detached ? data[0] : 0, 0,
                          is_loop && words[LOOP_FLAGS] & LOOP_REDUCES ? data[2] : 0},
        .written_count = is_loop       ? TWO_BOUNDS
                         : is_detached ? ONE_EVENT
                                       : 0,
        .data_at = (uint32_t)data_at,
        .construct = construct,
        .code = (void (*)(void *))words[CODE],
        .copy = (void (*)(void *, void *))words[COPY],
        .source = (void *)words[DATA],
    };
    iflame_copy((char *)task + data_at, data, inline_size);
    words[CODE] = (uintptr_t)iflame_run_gomp_task;
    words[DATA] = (uintptr_t)task;
    words[COPY] = task->copy ? (uintptr_t)iflame_copy_gomp_task : 0;
    words[SIZE] += data_at;
    words[ALIGNMENT] = alignment;
    return iflame_openmp_call(entry, words);
}
