#include "runtime/process/threads.h"

#include "runtime/inline/routes.h"
#include "runtime/locks/calls.h"
#include "runtime/record/calls.h"
#include "runtime/record/constructs.h"
#include "runtime/record/fibers.h"
#include "runtime/record/trees.h"
#include "runtime/sample/sampler.h"
#include "runtime/system/filter.h"
#include "runtime/system/proc.h"
#include "runtime/system/vectors.h"
#include "runtime/trace/records.h"

#include <errno.h>
#include <pthread.h>

enum { REAP_ATTEMPTS = 4, KEYS_WITHOUT_ALLOCATION = 32 };

static struct threads {
    struct thread *all, *free;
    /* A queue of threads that have begun to end. Key destructors may still make calls on them. */
    struct thread *first_ending, *last_ending;
} threads;

static pthread_key_t end_key;
static bool has_end_key;

void iflame_threads_finish(void)
{
    char name[TRACE_THREAD_NAME_SIZE];
    for (struct thread *thread = threads.all; thread; thread = thread->next_of_all) {
        if (!thread->tree || !thread->record->running)
            continue;
        iflame_sampler_finish(thread);
        if (iflame_thread_name(thread->tid, name, sizeof name))
            iflame_tree_set_name(thread->tree, name);
    }
}

static void queue_as_ending(struct thread *thread)
{
    thread->next = NULL;
    *(threads.first_ending ? &threads.last_ending->next : &threads.first_ending) = thread;
    threads.last_ending = thread;
}

static void end_thread(void *unused)
{
    (void)unused;
    struct thread *thread = iflame_thread_if_started();
    if (!thread)
        return;
    iflame_locks_leave_wait();
    iflame_fiber_go_home(thread);
    iflame_calls_abandon_above(thread, iflame_stack_root(thread->stack));
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_sampler_stop(thread);
    iflame_thread_take_name(thread);
    thread->record->running = 0;
    iflame_lock();
    queue_as_ending(thread);
    iflame_unlock();
    iflame_bookkeeping_end(&work);
}

void iflame_threads_start(void)
{
    has_end_key = pthread_key_create(&end_key, end_thread) == 0;
}

void iflame_threads_restart(void)
{
    /* A new thread may get here before the one that forked, whose hooks are then let through. */
    bool is_forker = iflame_tid() == iflame_pid();
    for (struct thread *thread = threads.all; thread; thread = thread->next_of_all)
        if (!is_forker || thread == iflame_local.thread)
            iflame_sampler_forget(thread);
    threads = (struct threads){0};
}

static void reap_ended_threads(void)
{
    for (int i = 0; i < REAP_ATTEMPTS && threads.first_ending; i++) {
        struct thread *thread = threads.first_ending;
        threads.first_ending = thread->next;
        if (SYSCALL(tgkill, iflame_header->pid, thread->tid, 0) != -ESRCH) {
            queue_as_ending(thread);
            continue;
        }
        iflame_tree_release(thread->tree);
        thread->tree = NULL;
        /* One that ended inside a key destructor still has calls open, and is not used again. */
        if (thread->stack == &thread->own && iflame_stack_root(&thread->own)[1].base == FRAME_FREE) {
            thread->next = threads.free;
            threads.free = thread;
        }
    }
}

static void list_thread(struct thread *thread)
{
    thread->next_of_all = threads.all;
    threads.all = thread;
}

static struct thread *take_thread(void)
{
    reap_ended_threads();
    struct thread *thread = threads.free;
    if (thread) {
        threads.free = thread->next;
        thread->own.top = iflame_stack_root(&thread->own);
        thread->own.tree = NULL; /* its root may be that of the last thread's labels */
        thread->labels.wanted.count = 0;
        thread->labels.set = NULL;
        return thread;
    }
    thread = iflame_allocate(sizeof *thread);
    if (!thread || !iflame_stack_init(&thread->own))
        return NULL;
    thread->stack = &thread->own;
    thread->own.salt = OWN_STACK_SALT;
    thread->sampler.long_gap = INT64_MAX;
    list_thread(thread);
    return thread;
}

static void ask_for_end(void *thread)
{
    pthread_setspecific(end_key, thread);
}

static void note_creator(struct trace_thread *record)
{
    trace_ref creator = iflame_construct_ref(iflame_local.creator);
    record->creator = record->thread_count == 1 || record->creator == creator ? creator : TRACE_SEVERAL;
}

struct thread *iflame_threads_join(struct thread *forked, uintptr_t first_function)
{
    iflame_filter_note_thread();
    uint32_t tid = iflame_tid();
    if (forked)
        iflame_sampler_forget(forked);
    iflame_lock();
    struct thread *thread = forked ? forked : take_thread();
    struct tree *tree =
        thread ? iflame_tree_acquire(first_function, tid, iflame_local.bookkeeping_start) : NULL;
    if (!tree)
        iflame_records_note_out_of_memory();
    else if (forked)
        list_thread(thread);
    if (tree) {
        thread->tid = tid;
        thread->record = tree->record;
        thread->tree = tree;
        note_creator(tree->record);
    }
    iflame_unlock();
    if (!tree)
        return NULL;
    iflame_local.thread = thread;
    iflame_local.generation = tree->root_details.generation;
    iflame_routes_use(tree);
    iflame_thread_refresh_name(thread);
    if (!forked && has_end_key) {
        iflame_thread_mute();
        int saved_errno = errno;
        if (end_key < KEYS_WITHOUT_ALLOCATION)
            ask_for_end(thread);
        else
            iflame_call_keeping_vectors(ask_for_end, thread);
        errno = saved_errno;
        iflame_thread_unmute();
    }
    return thread;
}
