#include "runtime/process.h"

#include "runtime/annotate/label_sets.h"
#include "runtime/heap/allocator.h"
#include "runtime/record/calibration.h"
#include "runtime/record/inherited.h"
#include "runtime/record/timing.h"
#include "runtime/record/tree.h"
#include "runtime/sample/sampler.h"
#include "runtime/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/system/proc.h"
#include "runtime/system/text.h"
#include "runtime/system/warn.h"
#include "runtime/timeline/slowest.h"
#include "runtime/trace/code.h"
#include "runtime/trace/facts.h"
#include "runtime/trace/file.h"
#include "runtime/trace/functions.h"
#include "runtime/trace/generated.h"
#include "runtime/trace/names.h"
#include "runtime/trace/records.h"
#include "runtime/trace/snapshot.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/auxv.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *module);

static volatile enum { NOT_STARTED, RECORDING, NOT_RECORDING } phase;
static uint64_t early_calls;
/* What a forked child's header shares with its parent's. */
static struct trace_header model;

bool iflame_process_records(bool is_call)
{
    if (phase == NOT_STARTED)
        early_calls += is_call;
    return phase == RECORDING;
}

/* With the process lock. */
static void open_trace(void)
{
    /* The process that a daemon was forked from may be gone by now. */
    model.parent_pid = model.flags & TRACE_FLAG_FORKED ? model.pid : (uint32_t)SYSCALL(getppid);
    model.pid = iflame_pid();
    model.process_start = iflame_process_start(model.pid);
    model.ticks_per_second = iflame_ticks_per_second();
    model.start_unix_ns = iflame_clock_ns(CLOCK_REALTIME);
    model.start_monotonic_ns = iflame_clock_ns(CLOCK_MONOTONIC);
    model.start_ticks = iflame_ticks();
    model.pause_switch = 0;
    trace_switch_set(&model.pause_switch, iflame_settings.starts_paused, model.start_monotonic_ns);
    if (!iflame_records_open(&model)) {
        phase = NOT_RECORDING;
        return;
    }
    iflame_store_run_facts();
    iflame_job_describe(&iflame_settings.job);
    if (iflame_settings.records_allocations)
        iflame_allocator_start_trace();
    iflame_header->ticks_per_second = iflame_ticks_per_second();
    phase = RECORDING;
    iflame_gate_stir();
}

bool iflame_process_restart(void)
{
    iflame_lock();
    if (phase == RECORDING && !iflame_gate_is_open()) {
        iflame_inherited_detach();
        iflame_memory_restart();
        iflame_modules_restart();
        iflame_functions_restart();
        iflame_texts_restart();
        iflame_label_sets_restart();
        iflame_trees_restart();
        iflame_slowest_restart();
        iflame_threads_restart();
        model.flags |= TRACE_FLAG_FORKED;
        iflame_settings.starts_paused = iflame_local.thread
                                            ? iflame_local.thread->window.process_was_off
                                            : trace_switch_is_off(iflame_header->pause_switch);
        open_trace();
        if (phase == RECORDING && model.sample_hz)
            iflame_code_restart();
    }
    iflame_unlock();
    return phase == RECORDING;
}

static void after_fork_in_child(void)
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

/* A vfork child has no trace of its own. */
static bool lock_own_trace(struct pause *pause)
{
    if (!iflame_gate_is_open() || model.pid != iflame_pid())
        return false;
    iflame_pause_begin(pause);
    iflame_lock();
    return true;
}

bool iflame_process_begin_change(struct pause *pause)
{
    if (!iflame_process_records(false))
        return false;
    if (!iflame_gate_is_open())
        iflame_thread_ready(0); /* a forked child, which has no trace yet */
    return lock_own_trace(pause);
}

void iflame_process_end_change(const struct pause *pause)
{
    iflame_unlock();
    iflame_pause_end(pause);
}

static void with_own_trace(void (*action)(uintptr_t), uintptr_t argument)
{
    struct pause pause;
    if (!lock_own_trace(&pause))
        return;
    action(argument);
    iflame_process_end_change(&pause);
}

static void finish(uintptr_t state)
{
    /* Once more, where the run was long enough for the cost to matter and the time to be spared. */
    if (iflame_header->state == TRACE_STATE_RUNNING &&
        iflame_local.pause_start - model.start_ticks > model.ticks_per_second / 100)
        iflame_calibrate(iflame_header);
    iflame_threads_finish();
    iflame_generated_finish();
    iflame_store_names();
    iflame_header->last_pid = iflame_newest_pid();
    iflame_header->ticks_per_second = iflame_ticks_per_second();
    iflame_header->end_ticks = iflame_local.pause_start;
    iflame_header->state = (uint32_t)state;
    iflame_records_flush();
}

void iflame_process_finish(enum trace_state state)
{
    with_own_trace(finish, state);
}

int iflame_process_snapshot(const char *path)
{
    struct pause pause;
    if (!iflame_process_begin_change(&pause))
        return ENODATA;
    iflame_store_names();
    int error = iflame_snapshot_write(path, iflame_local.pause_start);
    iflame_process_end_change(&pause);
    return -error;
}

void iflame_process_resume(void)
{
    if (iflame_header->state != TRACE_STATE_EXECUTED)
        return;
    iflame_header->state = TRACE_STATE_RUNNING;
    iflame_header->end_ticks = 0;
}

static void prepare_for_confinement(uintptr_t unused)
{
    (void)unused;
    iflame_file_keep_open();
    iflame_store_names();
}

void iflame_process_before_confinement(void)
{
    iflame_thread_if_started(); /* a forked child may not be able to create its trace afterwards */
    with_own_trace(prepare_for_confinement, 0);
}

#ifdef IFLAME_IN_EXECUTABLE
static void ask_if_names_are_awaited(uintptr_t answer)
{
    *(bool *)answer = iflame_generated_awaits_names();
}

/* A JIT's last entries may be in a stream's buffer. glibc's fcloseall closes nothing: it is the very flush
 * that exit makes next, and unlike fflush it waits for no lock that exit would not. */
static void flush_jit_files(void)
{
    bool awaited = false;
    with_own_trace(ask_if_names_are_awaited, (uintptr_t)&awaited);
    if (awaited)
        fcloseall();
}
#endif

static void finish_at_exit(void *unused)
{
    (void)unused;
#ifdef IFLAME_IN_EXECUTABLE
    flush_jit_files();
#endif
    iflame_process_finish(TRACE_STATE_EXITED);
}

static void announce(uintptr_t image)
{
    if (iflame_module_announce((const struct module_image *)image))
        iflame_trees_retire_replaced();
}

void iflame_process_module_started(uintptr_t address, uint64_t calls_before)
{
    struct module_image image;
    if (!iflame_process_records(false) || !iflame_module_image_of(address, &image))
        return;
    if (!iflame_gate_is_open())
        iflame_thread_ready(0);
    with_own_trace(announce, (uintptr_t)&image);
    if (iflame_gate_is_open())
        SHARED_ADD(&iflame_header->early_calls, calls_before);
}

static void withdraw(uintptr_t address)
{
    /* A plugin's file may be gone or rebuilt by the time the process ends. */
    struct module *module = iflame_module_withdraw(address);
    if (module)
        iflame_store_names_of(module);
    if (iflame_header->state == TRACE_STATE_EXITED)
        finish(TRACE_STATE_EXITED);
}

void iflame_process_module_ended(uintptr_t address)
{
    with_own_trace(withdraw, address);
}

static void start_timing(void)
{
    iflame_timing_start((enum trace_timing)iflame_settings.timing, iflame_ticks_per_second());
}

static void start_recording(struct signal_set *mask)
{
    iflame_clock_start(iflame_settings.clock == TRACE_CLOCK_CYCLE_COUNTER);
    iflame_fork_page_start();
    iflame_threads_start();
    iflame_children_start();
    pthread_atfork(NULL, NULL, after_fork_in_child);
    /* An executable's runtime starts before the loader registers its own handler, so this one runs
     * after every destructor. */
    __cxa_atexit(finish_at_exit, NULL, NULL);
    if (iflame_settings.records_allocations)
        iflame_allocator_observe();

    iflame_copy(model.magic, TRACE_MAGIC, sizeof model.magic);
    model.version = TRACE_VERSION;
    model.budget = iflame_settings.budget;
    model.timing = iflame_settings.timing;
    model.clock = iflame_clock_counts_cycles ? TRACE_CLOCK_CYCLE_COUNTER : TRACE_CLOCK_MONOTONIC;
    model.flags = iflame_settings.without_hooks ? TRACE_FLAG_NO_HOOKS : 0;
    iflame_sampling_start(&model, mask);
    start_timing();
    iflame_lock();
    iflame_gate_stir();
    iflame_calibrate(&model);
    iflame_gate_close();
    start_timing(); /* the clock's rate is known better by now */
    open_trace();
    iflame_unlock();
    if (phase == RECORDING && model.sample_hz)
        iflame_code_start();
}

void iflame_process_begin(int argc, char **argv, char **environment)
{
    int saved_errno = errno;
    struct signal_set mask;
    iflame_block_signals(&mask);
    phase = NOT_RECORDING;
    iflame_warnings_start();
    if (getauxval(AT_SECURE))
        WARN("nothing is recorded, because this program runs with privileges that its user lacks");
    else
        iflame_settings_read(argc, argv, environment);
    if (iflame_settings.output[0])
        start_recording(&mask);
    iflame_restore_signals(&mask);
    errno = saved_errno;
    iflame_process_module_started(0, early_calls);
}
