#include "runtime/record/thread.h"

#include "runtime/inline/routes.h"
#include "runtime/inline/settling.h"
#include "runtime/process.h"
#include "runtime/record/calls.h"
#include "runtime/record/fibers.h"
#include "runtime/record/guesses.h"
#include "runtime/record/recovery.h"
#include "runtime/record/tree.h"
#include "runtime/record/windows.h"
#include "runtime/sample/sampler.h"
#include "runtime/system/clock.h"
#include "runtime/system/filter.h"
#include "runtime/system/lock.h"
#include "runtime/system/proc.h"
#include "runtime/system/vectors.h"
#include "runtime/trace/records.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>

enum { REAP_ATTEMPTS = 4, PAUSE_STACK_NEED = 1024, KEYS_WITHOUT_ALLOCATION = 32 };

static struct frame parked[2] = {{.key = KEY_ROOT}};

static const uint64_t unchanging_word = 0;
static struct node *no_guesses[1];

_Thread_local struct local iflame_local __attribute__((tls_model(IFLAME_TLS_MODEL))) = {
    .top = parked, .routes = &iflame_no_routes.routes, .watched = &unchanging_word, .guesses = no_guesses};

static struct threads {
    struct thread *all, *free;
    /* A queue of threads that have begun to end. Key destructors may still make calls on them. */
    struct thread *first_ending, *last_ending;
} threads;

static pthread_key_t end_key;
static bool has_end_key;
static uint64_t pause_cost;

void iflame_hooks_expect(uint64_t word)
{
    bool suspended = iflame_local.thread && iflame_local.thread->suspended;
    PASS_SYMBOL(thread).seen = iflame_local.seen_word = word;
    iflame_local.expected = suspended ? 0 : iflame_local.gate + word;
    iflame_local.expected_suspended = suspended ? iflame_local.gate + word : 0;
}

void iflame_hooks_watch(const volatile uint64_t *word)
{
    PASS_SYMBOL(thread).watched = iflame_local.watched = word ? word : &unchanging_word;
    iflame_hooks_expect(*iflame_local.watched);
}

void iflame_pause_set_cost(uint64_t ticks)
{
    pause_cost = ticks;
}

struct thread *iflame_thread_recording(void)
{
    struct thread *thread = iflame_gate_is_open() ? iflame_local.thread : NULL;
    return thread && iflame_tree_is_current(thread->tree) ? thread : NULL;
}

static void stop_clock(void)
{
    iflame_local.pauses = 1;
    iflame_local.pause_start = iflame_ticks();
}

static void collect(void)
{
    struct thread *thread = iflame_thread_recording();
    if (!thread)
        return;
    if (iflame_local.top != parked)
        iflame_settle(thread);
    iflame_calls_adopt_inherited(thread);
    iflame_window_update(thread);
    iflame_recover(thread);
}

void iflame_pause_begin_in_handler(void)
{
    stop_clock();
    iflame_local.interrupted = iflame_position;
    iflame_local.interrupted_top = iflame_pinned_top();
    iflame_local.only_looks = true;
    collect();
    iflame_local.only_looks = false;
}

static void restart_clock(uint64_t unmeasured_ticks)
{
    struct thread *thread = iflame_thread_recording();
    if (thread) {
        iflame_sampler_skip(thread);
        thread->record->last_ticks = iflame_ticks();
        uint64_t ticks = thread->record->last_ticks - iflame_local.pause_start;
        thread->record->paused_ticks += ticks + (thread->suspended ? 0 : unmeasured_ticks);
        thread->record->unrecorded_ticks += thread->suspended ? ticks : 0;
    }
    iflame_local.pauses = 0;
}

void iflame_pause_end_in_handler(void)
{
    struct thread *thread = iflame_thread_recording();
    if (thread && iflame_local.top != parked)
        iflame_unsettle_interrupted(thread, iflame_local.interrupted, iflame_local.interrupted_top);
    restart_clock(0);
}

void iflame_pause_begin_uncollected(struct pause *pause)
{
    /* A stack that is about to overflow does so here, where the program can still catch it. */
    (void)*((volatile const char *)__builtin_frame_address(0) - PAUSE_STACK_NEED);
    if (iflame_local.pauses > 0) {
        iflame_local.pauses++;
        return;
    }
    iflame_block_signals(&pause->mask);
    stop_clock();
}

void iflame_pause_begin(struct pause *pause)
{
    iflame_pause_begin_uncollected(pause);
    if (iflame_local.pauses == 1)
        collect();
}

void iflame_pause_end(const struct pause *pause)
{
    if (iflame_local.pauses > 1) {
        iflame_local.pauses--;
        return;
    }
    restart_clock(pause_cost);
    iflame_local.leaving_pause = true;
    iflame_restore_signals(&pause->mask);
    iflame_local.leaving_pause = false;
    struct thread *thread = iflame_thread_recording();
    if (thread)
        iflame_sampler_after_pause(thread);
}

struct frame *iflame_thread_top(const struct thread *thread)
{
    return iflame_open_frame(iflame_local.top == parked ? thread->stack->top : iflame_local.top);
}

void iflame_thread_park(void)
{
    struct frame *top = iflame_local.top;
    if (top == parked)
        return;
    iflame_local.thread->stack->top = top;
    SIGNAL_FENCE();
    iflame_local.top = parked;
}

void iflame_thread_mute(void)
{
    iflame_local.muted++;
    iflame_thread_park();
}

void iflame_thread_unmute(void)
{
    iflame_local.muted--;
}

static void refresh_own_name(struct thread *thread)
{
    char name[TRACE_THREAD_NAME_SIZE] = "";
    SYSCALL(prctl, PR_GET_NAME, name);
    iflame_tree_set_name(thread->tree, name);
}

/* A shared tree keeps what all its threads' names have in common, so it waits for the final one. */
void iflame_thread_refresh_name(struct thread *thread)
{
    if (thread->record->thread_count == 1)
        refresh_own_name(thread);
}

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
    iflame_fiber_go_home(thread);
    iflame_calls_abandon_above(thread, iflame_stack_root(thread->stack));
    struct pause pause;
    iflame_pause_begin(&pause);
    iflame_sampler_stop(thread);
    refresh_own_name(thread);
    thread->record->running = 0;
    iflame_lock();
    queue_as_ending(thread);
    iflame_unlock();
    iflame_pause_end(&pause);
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

/* Gives a new thread, or the one that came through a fork, a tree in this process's trace. */
static struct thread *join_trace(struct thread *forked, uintptr_t first_function)
{
    iflame_filter_note_thread();
    uint32_t tid = iflame_tid();
    if (forked)
        iflame_sampler_forget(forked);
    iflame_lock();
    struct thread *thread = forked ? forked : take_thread();
    struct tree *tree = thread ? iflame_tree_acquire(first_function, tid, iflame_local.pause_start) : NULL;
    if (!tree)
        iflame_records_note_out_of_memory();
    else if (forked)
        list_thread(thread);
    if (tree) {
        thread->tid = tid;
        thread->record = tree->record;
        thread->tree = tree;
    }
    iflame_unlock();
    if (!tree)
        return NULL;
    iflame_local.thread = thread;
    iflame_local.generation = tree->root_details.generation;
    iflame_guesses_start(&thread->guesses, forked);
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

bool iflame_in_vfork_child(void)
{
    if (iflame_local.vfork_parent && iflame_local.vfork_parent != iflame_pid())
        return true;
    iflame_local.vfork_parent = 0;
    return false;
}

/* With signals blocked. */
static struct thread *unpark(uintptr_t first_function)
{
    if (!iflame_gate_is_open()) {
        iflame_thread_park();
        if (!iflame_process_restart())
            return NULL;
    }
    struct thread *thread = iflame_local.thread;
    if (thread && !iflame_tree_is_current(thread->tree))
        iflame_thread_park();
    if (iflame_local.top != parked) /* only the sampler had news, or a signal handler got here first */
        return thread;
    bool joins = !thread || !iflame_tree_is_current(thread->tree);
    if (joins && !(thread = join_trace(thread, first_function))) {
        SHARED_ADD(&iflame_header->lost_calls, first_function != 0);
        return NULL;
    }
    if (iflame_local.expects_end)
        iflame_process_resume();
    iflame_local.expects_end = false;
    iflame_local.top = thread->stack->top;
    if (joins)
        iflame_window_start(thread);
    if (thread->stack->tree != thread->tree)
        iflame_calls_adopt(thread);
    if (joins)
        iflame_sampler_start(thread);
    return thread;
}

bool iflame_thread_has_no_news(void)
{
    return iflame_gate_is_open() && iflame_local.top != parked && !iflame_hooks_have_news();
}

struct thread *iflame_thread_ready(uintptr_t first_function)
{
    if (LIKELY(iflame_thread_has_no_news())) {
        iflame_settle(iflame_local.thread);
        return iflame_local.thread;
    }
    if (!iflame_process_records(first_function != 0) || iflame_local.muted)
        return NULL;
    if (iflame_in_vfork_child()) {
        if (iflame_gate_is_open())
            SHARED_ADD(&iflame_header->lost_calls, first_function != 0);
        return NULL;
    }
    /* The sampler's news belongs to the stack that the thread is really on. */
    struct thread *thread = iflame_thread_recording();
    if (thread && thread->fiber && iflame_local.top != parked && iflame_position == SETTLED)
        iflame_fiber_note_call(thread, (uintptr_t)__builtin_frame_address(0));
    struct pause pause;
    iflame_pause_begin(&pause);
    const struct pass_slot *position = iflame_position_take();
    thread = unpark(first_function);
    if (thread)
        iflame_settle_from(thread, position);
    iflame_pause_end(&pause);
    return thread;
}

struct thread *iflame_thread_if_started(void)
{
    return iflame_process_records(false) && iflame_local.thread ? iflame_thread_ready(0) : NULL;
}
