#include "runtime/sample/samples.h"

#include "runtime/code/code.h"
#include "runtime/heap/divert.h"
#include "runtime/sample/filing.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/sites/chains.h"
#include "runtime/system/tick.h"
#include "runtime/unwind/unwind.h"

/* Where the runtime's own instructions are: link/runtime.ld gathers them for an executable. */
#ifdef IFLAME_IN_EXECUTABLE
extern const char iflame_text_start[] HIDDEN, iflame_text_end[] HIDDEN;
#else
extern const char iflame_text_start[] __asm__("__ehdr_start") HIDDEN;
extern const char iflame_text_end[] __asm__("_etext");
#endif

static bool is_in_runtime(uintptr_t address)
{
    return (address >= (uintptr_t)iflame_text_start && address < (uintptr_t)iflame_text_end) ||
           iflame_divert_holds(address);
}

static struct site_key key_at(struct site_key key, enum trace_site_kind kind, uintptr_t address)
{
    struct code_address place = iflame_code_at(address);
    return (struct site_key){key.parent, kind, place.code, place.address, key.rank, key.call};
}

/* Just after recording resumes, the calls that began while it was paused may have no path yet. */
static const struct frame *sampled_frame(const struct thread *thread)
{
    struct frame *frame = iflame_thread_top(thread);
    while (frame->kind == FRAME_UNRECORDED)
        frame = iflame_open_frame(frame - 1);
    return frame;
}

/* A long system call holds the signal back, which then stands for all the samples that fell in the call. */
static uint64_t samples_in(uint64_t ns)
{
    uint64_t usual_ns =
        iflame_sample_period_ns() > iflame_tick_ns() ? iflame_sample_period_ns() : iflame_tick_ns();
    return ns > usual_ns ? ns / usual_ns : 1;
}

static bool store_chain(struct thread *thread, const struct frame *frame, const struct chain *chain,
                        uint64_t ns)
{
    struct tree *tree = thread->tree;
    struct site_key key = {.kind = TRACE_SITE_LOST_CHAIN};
    if (!iflame_filing_begin(thread, frame, &key) ||
        (!chain->complete && !iflame_site(tree, key, &key.parent)))
        return false;
    for (size_t i = chain->length - 1; i > 0; i--)
        if (!is_in_runtime(chain->addresses[i]) &&
            !iflame_site(tree, key_at(key, TRACE_SITE_CALLER, chain->addresses[i]), &key.parent))
            return false;
    trace_ref call = iflame_filing_call(thread, iflame_position_in_call(thread, iflame_local.interrupted));
    /* Unwinding tells the callers by itself. */
    if (iflame_settings.unwind == TRACE_UNWIND_OFF)
        key.call = call;
    key = key_at(key, TRACE_SITE_SAMPLE, chain->addresses[0]);
    if (!iflame_site_add(tree, key, samples_in(ns), ns))
        return false;
    iflame_chain_note_part(thread, frame, key, call, samples_in(ns), ns);
    return true;
}

/* An empty chain stands for a sample in the profiler. */
static bool store(struct thread *thread, const struct chain *chain, uint64_t ns)
{
    const struct frame *frame = sampled_frame(thread);
    return (chain->length > 0 && store_chain(thread, frame, chain, ns)) ||
           iflame_file_by_function(
               thread, frame,
               (struct site_key){.kind = chain->length ? TRACE_SITE_ROUGH : TRACE_SITE_PROFILER},
               samples_in(ns), ns);
}

static void store_or_count(struct thread *thread, const struct chain *chain, uint64_t ns)
{
    if (!thread->suspended && !store(thread, chain, ns))
        thread->record->lost_samples++;
}

void iflame_sample_profiler(struct thread *thread, uint64_t ns)
{
    store_or_count(thread, &(struct chain){0}, ns);
}

void iflame_sample_address(struct thread *thread, uintptr_t address, uint64_t ns)
{
    struct chain chain = {.addresses = &address, .length = !is_in_runtime(address), .complete = true};
    store_or_count(thread, &chain, ns);
}

void iflame_sample_context(struct thread *thread, const void *context, enum sample_cause cause, uint64_t ns)
{
    uintptr_t address = iflame_context_address(context) + (uintptr_t)(intptr_t)cause;
    if (iflame_local.reading_clock || thread->suspended) {
        iflame_sample_profiler(thread, ns);
    } else if (iflame_settings.unwind == TRACE_UNWIND_OFF || is_in_runtime(address)) {
        iflame_sample_address(thread, address, ns);
    } else {
        struct signal_room *room = thread->sampler.room;
        const struct frame *top = iflame_thread_top(thread);
        struct chain chain = {.addresses = room->chain, .capacity = LONGEST_CHAIN};
        /* Neither the root nor a zone outside every call has a call site, or a machine frame. */
        iflame_unwind(room->unwinder, context, top->call_site && top->base < UINTPTR_MAX - 1 ? top->base : 0,
                      &chain);
        room->chain[0] = address;
        store_or_count(thread, &chain, ns);
    }
}
