#include "runtime/record/constructs.h"

#include "runtime/support/text.h"
#include "runtime/trace/calls.h"
#include "runtime/trace/records.h"

enum { BUCKET_COUNT = 1024 };

struct step {
    uintptr_t address, site; /* as for iflame_function_add */
    trace_ref call;          /* the ambiguous one that it was entered by, or 0; see trace_chains.h */
};

struct origin {
    uint64_t hash; /* the same for all origins that are shown alike */
    const struct construct *parent;
    struct step opener; /* as in a trace_construct */
    struct step *steps;
    uint32_t step_count, depth;
    uint32_t generation; /* of the trace that has its calls */
    bool is_truncated;
};

struct construct {
    const struct construct *next;
    uint64_t key; /* of the origin that it was asked for */
    enum trace_construct_kind kind;
    uintptr_t code;
    struct label_set *labels;
    struct origin origin;
    const struct pass_call *directive; /* or NULL */
};

const struct construct iflame_barrier = {.kind = TRACE_CONSTRUCT_BARRIER};

/* Read without a lock. */
static const struct construct *buckets[BUCKET_COUNT];

static uint64_t mixed(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * HASH_FACTOR;
    return hash ^ hash >> 32;
}

static struct step step_of(const struct frame *frame)
{
    const struct timer *timer = iflame_frame_timer(frame);
    bool knows_call = timer && timer->frame == 0 && timer->owner->tree == iflame_local.thread->tree;
    return (struct step){frame->address, iflame_frame_site(frame), knows_call ? timer->call : 0};
}

static uint64_t hash_below(const struct construct *parent)
{
    return parent ? mixed(mixed(parent->origin.hash, parent->origin.opener.address), parent->code) : 0;
}

/* Walks the open calls, down to the nearest construct. Those of a suspended thread have frames too, but no
 * nodes. `end` is NULL, or the end of an array that gets the steps. `inlined_by` is the ambiguous call that
 * the innermost of them was inlined by, or 0. */
static struct origin origin_of_open_calls(struct step *end, trace_ref inlined_by)
{
    struct origin origin = {.parent = iflame_local.creator, .generation = iflame_trace_generation};
    for (struct frame *frame = iflame_top_frame(); !iflame_frame_is_root(frame = iflame_frame_on_path(frame));
         frame = iflame_open_frame(frame - 1)) {
        if (iflame_construct_at(frame->address)) {
            origin.parent = iflame_construct_at(frame->address);
            break;
        }
        if (frame->address == UNCOUNTED_ADDRESS)
            continue;
        struct step step = step_of(frame);
        if (!origin.opener.address && !iflame_frame_is_zone(frame)) {
            step.call = inlined_by ? inlined_by : step.call;
            origin.opener = step;
        }
        if (frame->node == &iflame_no_node && frame->kind != FRAME_UNRECORDED) {
            origin.is_truncated = true;
            continue;
        }
        origin.hash = mixed(origin.hash + step.call, step.address);
        origin.step_count++;
        if (end)
            *--end = step;
    }
    origin.hash = mixed(origin.hash + origin.is_truncated, hash_below(origin.parent));
    if (origin.parent && !origin.opener.address && origin.parent->kind != TRACE_CONSTRUCT_THREAD)
        origin.opener = origin.parent->origin.opener;
    origin.depth = origin.parent ? origin.parent->origin.depth + 1 : 0;
    return origin;
}

static void forget_path(struct origin *origin)
{
    *origin = (struct origin){.opener = origin->opener, .is_truncated = true};
}

static bool is_same_in_source(const struct construct *a, const struct construct *b)
{
    return a->code == b->code && a->origin.opener.address == b->origin.opener.address &&
           (a->kind == b->kind || (trace_construct_is_task(a->kind) && trace_construct_is_task(b->kind)));
}

static bool has_step(const struct construct *construct, uintptr_t address)
{
    for (; construct; construct = construct->origin.parent)
        for (uint32_t i = 0; i < construct->origin.step_count; i++)
            if (construct->origin.steps[i].address == address)
                return true;
    return false;
}

/* Whether the way from `outer` to `inner` has only functions that `outer` is below already. Otherwise, as
 * when one helper opens the regions of a whole program, those functions would lose the time of `inner`. */
static bool is_recursion(const struct construct *outer, const struct construct *inner)
{
    for (; inner != outer; inner = inner->origin.parent)
        for (uint32_t i = 0; i < inner->origin.step_count; i++)
            if (!has_step(outer, inner->origin.steps[i].address))
                return false;
    return true;
}

static void bound_origin(struct construct *construct)
{
    const struct construct *outer = construct->origin.parent;
    while (outer && !(is_same_in_source(outer, construct) && is_recursion(outer, construct)))
        outer = outer->origin.parent;
    if (outer)
        construct->origin = outer->origin;
    else if (construct->origin.depth >= TRACE_DEEPEST_CONSTRUCTS)
        forget_path(&construct->origin);
}

/* Sets its key. The acquire pairs with the release in add. */
static const struct construct *find(struct construct *wanted)
{
    if (wanted->origin.step_count > TRACE_MOST_STEPS)
        forget_path(&wanted->origin);
    wanted->key =
        mixed(hash_below(wanted) + wanted->kind, (uintptr_t)wanted->labels + iflame_trace_generation);
    const struct construct *construct =
        __atomic_load_n(&buckets[wanted->key % BUCKET_COUNT], __ATOMIC_ACQUIRE);
    while (construct && construct->key != wanted->key)
        construct = construct->next;
    return construct;
}

/* With the process lock. Once the budget has no room for more origins, there is one for each opener. */
static const struct construct *add(struct construct *wanted, trace_ref inlined_by)
{
    uint32_t count = wanted->origin.step_count;
    struct construct *construct =
        iflame_records_fullness < FULLNESS_NEW_FUNCTIONS_ONLY
            ? iflame_records_allocate_for_paths(sizeof *construct + count * sizeof(struct step))
            : NULL;
    if (!construct) {
        forget_path(&wanted->origin);
        wanted->labels = NULL;
        const struct construct *known = find(wanted);
        if (known || !(construct = iflame_allocate(sizeof *construct)))
            return known;
    } else if (count) {
        wanted->origin.steps = (struct step *)(construct + 1);
        origin_of_open_calls(wanted->origin.steps + count, inlined_by);
    }
    iflame_copy(construct, wanted, sizeof *construct);
    bound_origin(construct);
    construct->next = buckets[wanted->key % BUCKET_COUNT];
    __atomic_store_n(&buckets[wanted->key % BUCKET_COUNT], construct, __ATOMIC_RELEASE);
    return construct;
}

/* The call that counted code is making, or NULL. */
static const struct pass_call *call_at(const struct pass_slot *position)
{
    const struct block_state *state = iflame_block_state(position->owner);
    const struct pass_site *site = state ? pass_site_of(position, state->key.descriptor) : NULL;
    return site && site->call != PASS_NONE ? &pass_calls(state->key.descriptor)[site->call] : NULL;
}

static bool is_directive(const struct pass_call *call)
{
    const char *callee = call ? pass_target(&call->callee) : NULL;
    return callee && (iflame_after(callee, "GOMP_") || iflame_after(callee, "__kmpc_"));
}

/* The ambiguous call that has inlined the frame which makes `call`, or 0. */
static trace_ref inlining_call(const struct pass_slot *position, const struct pass_call *call)
{
    const struct block_state *state = iflame_block_state(position->owner);
    if (!call || call->within == PASS_NONE || !pass_calls(state->key.descriptor)[call->within].is_ambiguous)
        return 0;
    return iflame_call_ref(state->key.descriptor, state->module, &(struct pass_site){.call = call->within});
}

/* Tasks go without the call that has inlined their opener: in a recursion it could double their paths at each
 * level. */
const struct construct *iflame_construct_of_calls(const struct thread *thread, enum trace_construct_kind kind,
                                                  uintptr_t code, const struct pass_slot *position)
{
    const struct pass_call *call = trace_construct_is_region(kind) ? call_at(position) : NULL;
    trace_ref inlined_by = inlining_call(position, call);
    struct construct wanted = {.kind = kind,
                               .code = code,
                               .labels = thread->labels.set,
                               .origin = origin_of_open_calls(NULL, inlined_by)};
    const struct construct *construct = find(&wanted);
    if (LIKELY(construct))
        return construct;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    wanted.origin = origin_of_open_calls(NULL, inlined_by); /* a signal handler may have changed the frames */
    wanted.directive = is_directive(call) ? call : NULL;
    iflame_lock();
    if (!(construct = find(&wanted)))
        construct = add(&wanted, inlined_by);
    iflame_unlock();
    if (construct && kind == TRACE_CONSTRUCT_THREAD)
        iflame_construct_record(construct);
    iflame_bookkeeping_end(&work);
    return construct;
}

static trace_ref ref_of(uintptr_t address)
{
    const struct function *function = iflame_function_find(address);
    return function ? function->ref : 0;
}

trace_ref iflame_construct_ref(const struct construct *construct)
{
    return construct ? ref_of(iflame_construct_address(construct)) : 0;
}

/* With the process lock. */
static void write_record(const struct construct *construct, trace_ref function, bool has_origin)
{
    const struct origin *origin = &construct->origin;
    const struct pass_call *directive = construct->directive;
    const char *path = directive ? pass_target(&directive->file) : NULL;
    trace_ref file = path ? iflame_file_record(path, iflame_module_at((uintptr_t)path)) : 0;
    const struct module *module =
        trace_construct_is_region(construct->kind) ? iflame_module_at(construct->code) : NULL;
    uint32_t count = has_origin ? origin->step_count : 0;
    struct trace_construct *record = iflame_records_reserve(
        TRACE_RECORD_CONSTRUCT, sizeof *record + count * sizeof(struct trace_step), NEEDED_FOR_COUNTS, NULL);
    if (!record)
        return;
    record->function = function;
    record->kind = construct->kind;
    record->parent = has_origin ? iflame_construct_ref(origin->parent) : 0;
    record->opener = origin->opener.address ? ref_of(origin->opener.address) : 0;
    record->labels = construct->labels ? construct->labels->function.ref : 0;
    record->step_count = count;
    record->steps_at = sizeof *record;
    record->address = module ? construct->code - module->bias : 0;
    record->module = module ? module->ref : 0;
    record->line = directive ? directive->line : 0;
    record->file = file;
    record->flags = origin->is_truncated || !has_origin ? TRACE_ORIGIN_TRUNCATED : 0;
    for (uint32_t i = 0; i < count; i++)
        ((struct trace_step *)(record + 1))[i] =
            (struct trace_step){ref_of(origin->steps[i].address),
                                origin->generation == iflame_trace_generation ? origin->steps[i].call : 0};
    iflame_records_publish();
}

static bool add_step(const struct step *step)
{
    iflame_lock();
    bool is_added = iflame_function_or_zone_add(step->address, step->site) != NULL;
    iflame_unlock();
    return is_added;
}

// NOLINTNEXTLINE(misc-no-recursion): at most TRACE_DEEPEST_CONSTRUCTS deep
struct function *iflame_construct_record(const struct construct *construct)
{
    uintptr_t address = iflame_construct_address(construct);
    struct function *function = iflame_function_find(address);
    if (function)
        return function;
    const struct origin *origin = &construct->origin;
    /* A thread's start is recorded at once or never: by the time of a fork, its functions may be gone. */
    bool has_origin = !origin->parent || origin->parent->kind == TRACE_CONSTRUCT_THREAD ||
                      iflame_construct_record(origin->parent);
    for (uint32_t i = 0; has_origin && i < origin->step_count; i++)
        has_origin = add_step(&origin->steps[i]);
    if (origin->opener.address)
        add_step(&origin->opener);
    if (construct->labels)
        iflame_label_set_record(construct->labels);
    iflame_lock();
    if (!(function = iflame_function_find(address)) && (function = iflame_function_add(address, 0)))
        write_record(construct, function->ref,
                     has_origin &&
                         (origin->step_count == 0 ||
                          iflame_records_can_spare(origin->step_count * sizeof(struct trace_step))));
    iflame_unlock();
    return function;
}
