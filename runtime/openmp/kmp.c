/* Regions and tasks as clang compiles them. A region's code is a *microtask*, which takes a word for each
 * variable that it shares. A task is a block that the library allocates, and that the program fills in. */
#include "runtime/openmp/entries.h"
#include "runtime/openmp/frames.h"

#include <stdarg.h>

struct region {
    const struct construct *construct;
    void *place;
    void (*microtask)(void);
    int count;
    void **words;
    bool is_league; /* of teams, which share no barrier */
};

static void iflame_run_kmp_region(const int32_t *thread_id, const int32_t *number,
                                  const struct region *region)
{
    struct construct_call call = {0};
    void *frame_for_tools;
    if (region->construct) {
        call = ENTER_CONSTRUCT(region->construct);
        iflame_team_note_number((uint32_t)*number);
    }
    ((int (*)(void (*)(void), int, int, int, void **, void **))iflame_openmp.invoke_microtask)(
        region->microtask, *thread_id, *number, region->count, region->words, &frame_for_tools);
    if (!region->construct)
        return;
    if (!region->is_league)
        iflame_openmp_join(&iflame_openmp.kmp, ENTRY___kmpc_barrier, (uintptr_t)region->place,
                           (uintptr_t)*thread_id);
    iflame_construct_leave(&call);
}

static void fork_region(enum openmp_entry entry, void *place, int count, void (*microtask)(void),
                        va_list list)
{
    void **words = __builtin_alloca((size_t)count * sizeof *words);
    for (int i = 0; i < count; i++)
        words[i] = va_arg(list, void *);
    bool is_league = entry == ENTRY_KMP_FORK_TEAMS;
    const struct region region = {
        iflame_construct_here(is_league ? TRACE_CONSTRUCT_LEAGUE : TRACE_CONSTRUCT_REGION,
                              (uintptr_t)microtask),
        place,
        microtask,
        count,
        words,
        is_league};
    ((__typeof__(iflame_kmp_fork_call) *)iflame_openmp.entries[entry].original)(
        place, 1, (void (*)(void))iflame_run_kmp_region, &region);
}

void iflame_kmp_fork_call(void *place, int count, void (*microtask)(void), ...)
{
    va_list list;
    va_start(list, microtask);
    fork_region(ENTRY_KMP_FORK_CALL, place, count, microtask, list);
    va_end(list);
}

void iflame_kmp_fork_teams(void *place, int count, void (*microtask)(void), ...)
{
    va_list list;
    va_start(list, microtask);
    fork_region(ENTRY_KMP_FORK_TEAMS, place, count, microtask, list);
    va_end(list);
}

struct task;
typedef int32_t task_code(int32_t thread_id, struct task *task);

/* The start of a task's block. */
struct task {
    struct task_note *shared; /* to the addresses of the variables that it shares */
    task_code *code;
    int32_t part;
    task_code *destroy; /* if it has objects of its own; the library calls this after the last part */
};

/* It lies just before those addresses. The library keeps their distance from the block in each copy. */
struct task_note {
    const struct construct *start, *rest;
    task_code *code, *destroy;
    bool has_objects;
} __attribute__((aligned(16)));

static int32_t iflame_destroy_kmp_task(int32_t thread_id, struct task *task)
{
    const struct task_note *note = task->shared - 1;
    const struct construct_call call = ENTER_CONSTRUCT(note->rest);
    int32_t result = note->destroy(thread_id, task);
    iflame_construct_leave(&call);
    return result;
}

static int32_t iflame_run_kmp_task(int32_t thread_id, struct task *task)
{
    struct task_note *note = task->shared - 1;
    if (note->has_objects && note->rest && !note->destroy) {
        note->destroy = task->destroy;
        task->destroy = iflame_destroy_kmp_task;
    }
    const struct construct_call call = ENTER_CONSTRUCT(note->rest && task->part ? note->rest : note->start);
    int32_t result = note->code(thread_id, task);
    iflame_construct_leave(&call);
    return result;
}

uintptr_t iflame_kmp_task(enum openmp_entry entry, uintptr_t *words)
{
    enum { FLAGS = 2, SHARED_SIZE = 4, CODE, IS_TIED = 1, HAS_OBJECTS = 8 };
    bool is_one_part = (words[FLAGS] & (IS_TIED | HAS_OBJECTS)) == IS_TIED;
    const struct task_note note = {
        .start = iflame_construct_here(is_one_part ? TRACE_CONSTRUCT_TASK : TRACE_CONSTRUCT_TASK_START, 0),
        .rest = is_one_part ? NULL : iflame_construct_here(TRACE_CONSTRUCT_TASK_REST, 0),
        .code = (task_code *)words[CODE],
        .has_objects = words[FLAGS] & HAS_OBJECTS,
    };
    if (!note.start)
        return iflame_openmp_call(entry, words);
    words[SHARED_SIZE] += sizeof note;
    words[CODE] = (uintptr_t)iflame_run_kmp_task;
    struct task *task = (struct task *)iflame_openmp_call(entry, words);
    *task->shared++ = note;
    return (uintptr_t)task;
}
