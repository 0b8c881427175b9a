/* Tells the calls that are long by nature from those that are slow.
 *
 * A thread's *outline* is the paths that have one call, as all their callers do: main, its phases, a thread's
 * function. Below it the calls repeat, so its last path is the thread's loop. A call of the outline whose
 * time is mostly in timed callees only encloses the work, and the flame graph shows it as well.
 *
 * A call is idle if it waits for an event close to the loop, or if it is a usual wait of a thread that does
 * little else while another one works, and is not kept out by a lock. In doubt a call is ordinary, so that it
 * is listed. */
#include "post/read/recorded/timeline/timeline.h"

#include "post/support/text.h"

#include <stdlib.h>

/* A loop calls `next_job`, or `run_once` and then `poll_sockets`. A wait further down is a part of a job. */
enum { DEEPEST_IDLE_LEVEL = 2 };

/* The starts of the names of library calls that wait until something happens. With the first kind, a loop
 * waits for whatever comes next. The second may also be for the answer that a job needs. */
static const char *const event_waits[] = {"epoll_",
                                          "poll",
                                          "ppoll",
                                          "select",
                                          "pselect",
                                          "accept",
                                          "sigwait",
                                          "sigtimedwait",
                                          "sigsuspend",
                                          "pause",
                                          "io_uring_wait",
                                          "io_getevents",
                                          "pthread_join",
                                          "thrd_join",
                                          "std::thread::join",
                                          NULL};
static const char *const message_waits[] = {
    "pthread_cond_", "cnd_", "std::condition_variable", "sem_", "mq_", "msgrcv", "recv", "read",
    "__read_chk",    NULL};

/* One path under all sets of labels together. Times include the callees. */
struct whole_path {
    uint32_t same;   /* the first path with the same frames, which has the sums */
    uint32_t level;  /* how many calls it is below the outline */
    uint32_t branch; /* its ancestor on level 1, or 0 */
    double calls, total_ns, running_ns, blocked_ns;
    double self_blocked_ns, in_timed_callees_ns;
    double idle_ns; /* blocked in a wait for an event */
    bool is_timed;
    bool idles_itself; /* it makes such waits itself, and few others */
};

struct survey {
    const struct timeline_import *import;
    struct whole_path *paths; /* for each of the thread's */
    struct map children;      /* by the `same` of a parent, and a frame */
    double life_ns;
    bool lasts;        /* the thread lives for most of the run, or up to its end */
    bool is_bystander; /* another thread has run for longer */
    bool is_starved;   /* it waits for locks for much of its life */
};

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && !starts_with(name, *prefixes))
        prefixes++;
    return *prefixes;
}

static uint32_t parent_of(const struct survey *survey, uint32_t path)
{
    return survey->paths[survey->import->thread->times[path].parent].same;
}

static void add_up_paths(struct survey *survey)
{
    const struct thread_import *thread = survey->import->thread;
    for (uint32_t i = 1; i < thread->count; i++) {
        if (is_root(thread, i))
            continue;
        uint32_t same =
            map_intern(&survey->children, pair_key(parent_of(survey, i), thread->paths[i].frame), i);
        struct whole_path *path = &survey->paths[survey->paths[i].same = same];
        if (thread->paths[i].slot) {
            const struct slot slot = unpack_slot(thread->paths[i].slot);
            path->calls +=
                (double)saturating_subtract(slot.node.entries + slot.earlier_calls, slot.details.folded);
        }
        path->total_ns += (double)thread->times[i].total_ns;
        path->running_ns += thread->shares ? (double)thread->shares[i].self_cpu_ns : 0;
        path->blocked_ns += thread->shares ? (double)thread->shares[i].self_blocked_ns : 0;
        path->self_blocked_ns = path->blocked_ns;
        path->is_timed |= thread->times[i].timed_ns > 0;
        if (thread->times[i].timed_ns > 0)
            survey->paths[parent_of(survey, i)].in_timed_callees_ns += (double)thread->times[i].total_ns;
    }
    for (uint32_t i = thread->count - 1; i > 0; i--) {
        survey->paths[parent_of(survey, i)].running_ns += survey->paths[i].running_ns;
        survey->paths[parent_of(survey, i)].blocked_ns += survey->paths[i].blocked_ns;
    }
}

/* A wait for a message is idle only in a branch of the loop that leaves most of the work to others. */
static bool waits_for_work(const struct survey *survey, uint32_t index)
{
    const struct thread_import *thread = survey->import->thread;
    const struct whole_path *caller = &survey->paths[parent_of(survey, index)];
    const char *name = thread->import->profile->frames.items[thread->paths[index].frame].name;
    if (survey->paths[index].blocked_ns <= 0 || !thread->paths[index].is_uninstrumented ||
        caller->level > DEEPEST_IDLE_LEVEL)
        return false;
    return starts_with_any(name, event_waits) ||
           (starts_with_any(name, message_waits) &&
            (!caller->branch || 2 * survey->paths[caller->branch].running_ns < survey->paths[0].running_ns));
}

static void find_idle_paths(struct survey *survey)
{
    const struct thread_import *thread = survey->import->thread;
    for (uint32_t i = 1; i < thread->count; i++) {
        struct whole_path *path = &survey->paths[i];
        const struct whole_path *parent = &survey->paths[parent_of(survey, i)];
        bool repeats = path->calls > (double)greatest_number(thread->record->thread_count, 1);
        path->level = parent->level + (parent->level || repeats);
        path->branch = path->level == 1 ? i : parent->branch;
        path->idle_ns = waits_for_work(survey, i) ? path->blocked_ns : 0;
    }
    for (uint32_t i = thread->count - 1; i > 0; i--) {
        struct whole_path *path = &survey->paths[i];
        struct whole_path *parent = &survey->paths[parent_of(survey, i)];
        /* Some waits have no name, as short ones under the timer. They are likely to be like the path's
         * others.
         */
        path->idles_itself &= 2 * path->idle_ns > path->blocked_ns - path->self_blocked_ns;
        path->idle_ns += path->idles_itself ? path->self_blocked_ns : 0;
        parent->idles_itself |= path->idle_ns > 0 && thread->paths[i].is_uninstrumented;
        parent->idle_ns += path->idle_ns;
    }
}

static double unpreempted_ns(const struct figures *figures)
{
    return (double)figures->ns[FIGURE_RUNNING] + (double)figures->ns[FIGURE_BLOCKED];
}

/* It may go on to do some work, as long as that is in timed callees, which are listed by themselves. */
static bool is_waiting_for_event(const struct survey *survey, uint32_t index,
                                 const struct breakdown *breakdown)
{
    const struct whole_path *path = &survey->paths[index];
    if (!breakdown)
        return 2 * path->idle_ns > path->total_ns;
    double idle_ns = 0, listed_ns = 0;
    for (uint32_t i = 0; i < breakdown->callee_count; i++) {
        const struct callee_time *callee = &breakdown->callees[i];
        uint32_t at = map_find(&survey->children, pair_key(index, callee->frame));
        const struct whole_path *child = at == MAP_ABSENT ? NULL : &survey->paths[at];
        if (child ? 2 * child->idle_ns > child->blocked_ns : path->idles_itself)
            idle_ns += (double)callee->figures.ns[FIGURE_BLOCKED];
        else if (child && child->is_timed)
            listed_ns += unpreempted_ns(&callee->figures);
    }
    double whole_ns = unpreempted_ns(&breakdown->figures);
    return 2 * idle_ns > whole_ns && idle_ns + listed_ns > 0.9 * whole_ns;
}

static enum call_role role_of(const struct survey *survey, uint32_t index, const struct slow_call *call)
{
    const struct whole_path *path = &survey->paths[index];
    double ns = (double)call->duration_ns;
    bool is_thread = parent_of(survey, index) == 0 && survey->lasts && 2 * ns >= survey->life_ns;
    if (path->level == 0 && (is_thread || 2 * path->in_timed_callees_ns > path->total_ns))
        return CALL_ENCLOSING;
    bool is_usual_wait = survey->lasts && survey->is_bystander && !survey->is_starved &&
                         path->blocked_ns > 0.75 * survey->life_ns &&
                         path->blocked_ns > 10 * path->running_ns && ns * path->calls <= 2 * path->total_ns;
    return is_usual_wait || is_waiting_for_event(survey, index, call->breakdown) ? CALL_IDLE : CALL_ORDINARY;
}

static uint64_t ran_ticks(const struct trace_thread *record)
{
    return saturating_subtract(saturating_subtract(record->last_ticks, record->start_ticks),
                               saturating_add(record->stopped_ticks, record->waited_ticks));
}

static uint64_t lock_waits_ns(const struct thread_entry *thread)
{
    uint64_t ns = 0;
    for (const struct lock_account_entry *at = thread->lock_accounts; at; at = at->next_of_thread)
        saturating_add_to(&ns, at->record.tally.waited_ns);
    return ns;
}

void assign_roles(const struct timeline_import *import)
{
    const struct thread_import *thread = import->thread;
    struct timeline *timeline = import->timeline;
    uint64_t life_ns = saturating_subtract(timeline->end_ns, timeline->start_ns);
    uint64_t run_ns =
        saturating_subtract(ns_from_start(import->trace, import->trace->end_ticks), import->since_ns);
    struct survey survey = {import, allocate(thread->count, sizeof(struct whole_path)),
                            .life_ns = (double)life_ns,
                            .lasts = thread->record->running || life_ns >= run_ns / 2,
                            .is_starved = lock_waits_ns(thread->entry) > life_ns / 4};
    for (const struct thread_entry *other = import->trace->threads.first; other && !survey.is_bystander;
         other = other->entry.next)
        survey.is_bystander = ran_ticks(&other->record) > ran_ticks(thread->record);
    add_up_paths(&survey);
    find_idle_paths(&survey);

    SCOPED_FREE uint32_t *indexes = allocate(timeline->path_count, sizeof(*indexes));
    for (uint32_t i = 1; i < thread->count; i++)
        indexes[import->numbers[i]] = survey.paths[i].same;
    for (struct slow_call *call = timeline->slowest; call < timeline->slowest + timeline->slowest_count;
         call++)
        call->role = (uint8_t)role_of(&survey, indexes[call->path], call);
    free(survey.paths);
    map_deinit(&survey.children);
}
