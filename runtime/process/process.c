#include "runtime/process/process.h"

#include "runtime/code/code.h"
#include "runtime/code/generated.h"
#include "runtime/heap/allocator.h"
#include "runtime/inline/blocks.h"
#include "runtime/locks/calls.h"
#include "runtime/process/bookkeeping.h"
#include "runtime/process/calibration.h"
#include "runtime/process/inherited.h"
#include "runtime/process/threads.h"
#include "runtime/record/fibers.h"
#include "runtime/record/overflow.h"
#include "runtime/record/timing.h"
#include "runtime/record/trees.h"
#include "runtime/sample/sampler.h"
#include "runtime/settings/settings.h"
#include "runtime/state/phase.h"
#include "runtime/state/position.h"
#include "runtime/store/home.h"
#include "runtime/store/run.h"
#include "runtime/store/store.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/system/exports.h"
#include "runtime/system/filter.h"
#include "runtime/system/proc.h"
#include "runtime/system/warn.h"
#include "runtime/timeline/breakdowns.h"
#include "runtime/timeline/slowest.h"
#include "runtime/trace/facts.h"
#include "runtime/trace/functions.h"
#include "runtime/trace/modules.h"
#include "runtime/trace/names.h"
#include "runtime/trace/records.h"
#include "runtime/trace/snapshot.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/auxv.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*function)(void *), void *module);

static bool may_resume;
static uint32_t running_modules; /* instrumented ones whose destructors have yet to run */
/* What a forked child's header shares with its parent's. */
static struct trace_header model;
static uint64_t cpu_origin_ns;

/* With the process lock. */
static void open_trace(void)
{
    /* The process that a daemon was forked from may be gone by now. */
    model.parent_pid = model.flags & TRACE_FLAG_FORKED ? model.pid : (uint32_t)SYSCALL(getppid);
    model.pid = iflame_pid();
    model.process_start = iflame_process_facts(model.pid).start;
    model.ticks_per_second = iflame_ticks_per_second();
    model.start_unix_ns = iflame_clock_ns(CLOCK_REALTIME);
    model.start_monotonic_ns = iflame_clock_ns(CLOCK_MONOTONIC);
    model.start_ticks = iflame_ticks();
    model.pause_switch = 0;
    may_resume = false;
    trace_switch_set(&model.pause_switch, iflame_settings.starts_paused, model.start_monotonic_ns);
    if (!iflame_records_open(&model)) {
        iflame_phase = PHASE_NOT_RECORDING;
        return;
    }
    iflame_store_run_facts();
    if (iflame_settings.records_allocations)
        iflame_allocator_start_trace();
    iflame_locks_start_trace();
    iflame_header->ticks_per_second = iflame_ticks_per_second();
    cpu_origin_ns = iflame_process_cpu_ns();
    iflame_phase = PHASE_RECORDING;
    iflame_gate_stir();
}

bool iflame_process_restart(void)
{
    iflame_lock();
    if (iflame_phase == PHASE_RECORDING && !iflame_gate_is_open()) {
        iflame_inherited_detach();
        iflame_memory_restart();
        iflame_modules_restart();
        iflame_functions_restart();
        iflame_texts_restart();
        iflame_label_sets_restart();
        iflame_trees_restart();
        iflame_slowest_restart();
        iflame_breakdowns_restart();
        iflame_threads_restart();
        model.flags |= TRACE_FLAG_FORKED;
        iflame_settings.starts_paused = iflame_local.thread
                                            ? iflame_local.thread->window.process_was_off
                                            : trace_switch_is_off(iflame_header->pause_switch);
        open_trace();
        if (iflame_phase == PHASE_RECORDING && model.sample_hz)
            iflame_code_restart();
    }
    iflame_unlock();
    return iflame_phase == PHASE_RECORDING;
}

void iflame_process_after_fork(void)
{
    struct signal_set mask;
    iflame_block_signals(&mask);
    iflame_fork_page_clear();
    iflame_inherited_detach();
    iflame_local.in_allocator = false; /* a signal handler that has forked there need never return */
    struct thread *thread = iflame_local.thread;
    if (thread)
        iflame_sampler_forget(thread);
    if (thread && iflame_settings.without_hooks)
        iflame_sampler_start_later(thread);
    iflame_restore_signals(&mask);
}

bool iflame_process_has_own_trace(void)
{
    return iflame_gate_is_open() && model.pid == iflame_pid();
}

static bool lock_own_trace(struct bookkeeping *work)
{
    if (!iflame_process_has_own_trace())
        return false;
    iflame_bookkeeping_begin(work);
    iflame_lock();
    return true;
}

bool iflame_process_begin_change(struct bookkeeping *work)
{
    if (!iflame_process_records(false))
        return false;
    if (!iflame_gate_is_open())
        iflame_thread_ready(0); /* a forked child, which has no trace yet */
    return lock_own_trace(work);
}

void iflame_process_end_change(const struct bookkeeping *work)
{
    iflame_unlock();
    iflame_bookkeeping_end(work);
}

static void with_own_trace(void (*action)(void *), void *argument)
{
    struct bookkeeping work;
    if (!lock_own_trace(&work))
        return;
    action(argument);
    iflame_process_end_change(&work);
}

static void hand_over_counts(void)
{
    for (const struct tree *tree = iflame_trees(); tree; tree = tree->next)
        iflame_overflow_hand_over(tree);
}

static trace_ref end_node(void)
{
    const struct thread *thread = iflame_thread_recording();
    const struct details *details = thread ? iflame_thread_top(thread)->node->details : NULL;
    return details && !iflame_fibers_were_made() ? details->ref : 0;
}

struct ending {
    enum trace_state state;
    int signal;
    bool may_go_on;
    bool destructors_follow; /* and the last of them finishes the trace again */
};

static void finish(void *argument)
{
    const struct ending *ending = argument;
    if (iflame_header->state == TRACE_STATE_SIGNALLED) /* this thread is about to be halted */
        return;
    /* Once more, where the run was long enough for the cost to matter and the time to be spared. */
    if (iflame_header->state == TRACE_STATE_RUNNING && !ending->signal &&
        iflame_local.bookkeeping_start - model.start_ticks > model.ticks_per_second / 100)
        iflame_calibrate(iflame_header);
    uint64_t cpu_ns = iflame_process_cpu_ns();
    iflame_header->cpu_ns = cpu_ns - iflame_smaller(cpu_ns, cpu_origin_ns);
    iflame_threads_finish();
    hand_over_counts();
    iflame_generated_finish();
    iflame_store_names();
    iflame_header->last_pid = iflame_newest_pid();
    iflame_header->ticks_per_second = iflame_ticks_per_second();
    iflame_header->end_ticks = iflame_local.bookkeeping_start;
    iflame_header->end_node = end_node();
    iflame_header->end_signal = (uint32_t)ending->signal;
    iflame_header->state = ending->state;
    may_resume = ending->may_go_on;
    iflame_store_finish(ending->may_go_on);
#ifdef IFLAME_IN_EXECUTABLE
    /* This thread has made its last call. A later sample would make the finished file grow again. */
    if (!ending->may_go_on && !ending->destructors_follow && iflame_local.thread)
        iflame_sampler_abandon(iflame_local.thread);
#endif
}

void iflame_process_finish(enum trace_state state)
{
    with_own_trace(finish, &(struct ending){.state = state});
}

void iflame_process_finish_by_signal(int number)
{
    with_own_trace(finish, &(struct ending){.state = TRACE_STATE_SIGNALLED, .signal = number});
}

void iflame_process_before_replacement(enum trace_state state)
{
    if (!iflame_process_records(false) || !iflame_process_has_own_trace())
        return;
    with_own_trace(finish, &(struct ending){.state = state, .may_go_on = true});
    iflame_local.expects_end = true;
    iflame_thread_park();
}

int iflame_process_snapshot(const char *path)
{
    struct bookkeeping work;
    if (!iflame_process_begin_change(&work))
        return ENODATA;
    iflame_store_names();
    hand_over_counts();
    int error = iflame_snapshot_write(path, iflame_local.bookkeeping_start);
    iflame_process_end_change(&work);
    return -error;
}

void iflame_process_set_paused(bool paused)
{
    struct bookkeeping work;
    if (!iflame_process_begin_change(&work))
        return;
    trace_switch_set(&iflame_header->pause_switch, paused, iflame_clock_ns(CLOCK_MONOTONIC));
    iflame_gate_stir();
    iflame_process_end_change(&work);
    /* Without hooks, nothing else would tell this thread before its next sample. */
    iflame_thread_if_started();
}

void iflame_process_note_renaming(void)
{
    struct bookkeeping work;
    if (!iflame_settings.threads[0] || !iflame_process_begin_change(&work))
        return;
    iflame_gate_stir();
    iflame_process_end_change(&work);
}

void iflame_process_resume(void)
{
    iflame_lock();
    if (may_resume) {
        may_resume = false;
        iflame_header->state = TRACE_STATE_RUNNING;
        iflame_header->end_ticks = iflame_header->cpu_ns = iflame_header->end_node = 0;
        iflame_store_resume();
        iflame_records_add_places();
    }
    iflame_unlock();
}

/* Reading counts only if the program has the name built in: one that reads every file in the folder must
 * still find the one that it has listed. */
void iflame_process_before_open(int folder, const char *path, bool to_write)
{
    struct bookkeeping work;
    if (!iflame_process_records(false) || !iflame_home_may_be(path) || !iflame_process_begin_change(&work))
        return;
    if ((to_write || iflame_is_constant_text((uintptr_t)path)) && iflame_folder_is_in_reach() &&
        iflame_home_give_way(iflame_header, folder, path))
        iflame_records_add_places();
    iflame_process_end_change(&work);
}

/* A stream's buffer may hold a JIT's last entries, and flushing it may call the program's functions. glibc's
 * fcloseall closes nothing: it is the very flush that exit makes next, and unlike fflush it waits for no lock
 * that exit would not. */
static void finish_at_exit(void *unused)
{
    (void)unused;
#ifdef IFLAME_IN_EXECUTABLE
    fcloseall();
#endif
    with_own_trace(finish,
                   &(struct ending){.state = TRACE_STATE_EXITED, .destructors_follow = running_modules > 0});
}

static void finish_at_quick_exit(void *unused)
{
    (void)unused;
    iflame_process_finish(TRACE_STATE_EXITED);
}

/* The child cannot find its open calls in blocks that its parent goes on changing. */
static void settle_before_fork(void)
{
    if (iflame_gate_is_open() && iflame_position != SETTLED)
        iflame_thread_if_started();
}

/* So that the trace of a server which is killed knows of all but its latest children. */
static void note_children(void)
{
    if (iflame_gate_is_open())
        iflame_run_tell(iflame_header);
}

static void announce(void *image)
{
    running_modules++;
    if (!iflame_module_announce(image))
        return;
    iflame_trees_retire_replaced();
    iflame_blocks_retire_replaced();
}

void iflame_process_module_started(uintptr_t address, uint64_t calls_before)
{
    struct module_image image;
    if (!iflame_process_records(false) || !iflame_module_image_of(address, &image))
        return;
    if (!iflame_gate_is_open())
        iflame_thread_ready(0);
    with_own_trace(announce, &image);
    if (iflame_gate_is_open())
        SHARED_ADD(&iflame_header->early_calls, calls_before);
}

static void withdraw(void *address)
{
    hand_over_counts();
    /* A plugin's file may be gone or rebuilt by the time the process ends. */
    struct module *module = iflame_module_withdraw((uintptr_t)address);
    if (module)
        iflame_store_names_of(module);
    running_modules -= running_modules > 0;
    if (iflame_header->state == TRACE_STATE_EXITED && running_modules == 0)
        finish(&(struct ending){.state = TRACE_STATE_EXITED});
}

void iflame_process_module_ended(uintptr_t address)
{
    with_own_trace(withdraw, (void *)address);
}

static void start_recording(struct signal_set *mask)
{
    iflame_exports_start();
    iflame_clock_start(iflame_settings.clock == TRACE_CLOCK_CYCLE_COUNTER);
    iflame_fork_page_start();
    iflame_threads_start();
    iflame_children_start();
    pthread_atfork(settle_before_fork, note_children, iflame_process_after_fork);
    /* A dynamic executable's runtime starts before the loader registers its own handler, so this one runs
     * after every destructor. In a static one it runs before them. */
    __cxa_atexit(finish_at_exit, NULL, NULL);
    __cxa_at_quick_exit(finish_at_quick_exit, NULL);
    if (iflame_settings.records_allocations)
        iflame_allocator_observe();

    iflame_copy(model.magic, TRACE_MAGIC, sizeof model.magic);
    model.version = TRACE_VERSION;
    model.budget = iflame_settings.budget;
    model.timing = iflame_settings.timing;
    model.clock = iflame_clock_counts_cycles ? TRACE_CLOCK_CYCLE_COUNTER : TRACE_CLOCK_MONOTONIC;
    model.flags = iflame_settings.without_hooks ? TRACE_FLAG_NO_HOOKS : 0;
    model.flags |= iflame_settings.watches_end ? 0 : TRACE_FLAG_END_UNWATCHED;
    iflame_sampling_start(&model, iflame_bookkeeping_for_signal, mask);
    iflame_timing_start(iflame_ticks_per_second());
    iflame_lock();
    iflame_filter_start();
    iflame_gate_stir();
    iflame_calibrate(&model);
    iflame_gate_close();
    iflame_timing_start(iflame_ticks_per_second()); /* the clock's rate is known better by now */
    open_trace();
    iflame_unlock();
    if (iflame_phase == PHASE_RECORDING && model.sample_hz)
        iflame_code_start();
}

void iflame_process_begin(int argc, char **argv, char **environment)
{
    int saved_errno = errno;
    struct signal_set mask;
    iflame_block_signals(&mask);
    iflame_phase = PHASE_NOT_RECORDING;
    iflame_warnings_start();
    if (getauxval(AT_SECURE))
        WARN("nothing is recorded, because this program runs with privileges that its user lacks");
    else
        iflame_settings_read(argc, argv, environment);
    if (iflame_settings.output[0])
        start_recording(&mask);
    iflame_restore_signals(&mask);
    errno = saved_errno;
    iflame_process_module_started(0, iflame_early_calls);
}
