#include "runtime/record/constructs.h"

#include "runtime/record/adoption.h"
#include "runtime/record/paths.h"
#include "runtime/support/text.h"
#include "runtime/trace/records.h"

enum { BUCKET_COUNT = 1024 };

struct step {
    uintptr_t address, site; /* as for iflame_path_function */
};

struct origin {
    uint64_t hash;
    const struct construct *parent;
    struct step opener; /* as in a trace_construct */
    struct step *steps;
    uint32_t step_count, depth;
    bool is_truncated;
};

struct construct {
    const struct construct *next;
    uint64_t key;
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
    return (struct step){frame->address, iflame_frame_site(frame)};
}

/* Walks the open calls, down to the nearest construct. Those of a suspended thread have frames too, but no
 * nodes. `end` is NULL, or the end of an array that gets the steps. */
static struct origin origin_of_open_calls(struct step *end)
{
    struct origin origin = {.parent = iflame_local.creator};
    for (struct frame *frame = iflame_top_frame(); !iflame_frame_is_root(frame = iflame_frame_on_path(frame));
         frame = iflame_open_frame(frame - 1)) {
        if (iflame_construct_at(frame->address)) {
            origin.parent = iflame_construct_at(frame->address);
            break;
        }
        if (frame->address == UNCOUNTED_ADDRESS)
            continue;
        if (!origin.opener.address && !iflame_frame_is_zone(frame))
            origin.opener = step_of(frame);
        if (frame->node == &iflame_no_node && frame->kind != FRAME_UNRECORDED) {
            origin.is_truncated = true;
            continue;
        }
        origin.hash = mixed(origin.hash, frame->address);
        origin.step_count++;
        if (end)
            *--end = step_of(frame);
    }
    origin.hash = mixed(origin.hash, (uintptr_t)origin.parent + origin.is_truncated);
    if (origin.parent && !origin.opener.address && origin.parent->kind != TRACE_CONSTRUCT_THREAD)
        origin.opener = origin.parent->origin.opener;
    origin.depth = origin.parent ? origin.parent->origin.depth + 1 : 0;
    return origin;
}

static void forget_path(struct construct *wanted)
{
    wanted->origin = (struct origin){.opener = wanted->origin.opener, .is_truncated = true};
}

static bool is_same_in_source(const struct construct *a, const struct construct *b)
{
    return a->code == b->code && a->origin.opener.address == b->origin.opener.address &&
           (a->kind == b->kind || (trace_construct_is_task(a->kind) && trace_construct_is_task(b->kind)));
}

static void choose_origin(struct construct *wanted)
{
    wanted->origin = origin_of_open_calls(NULL);
    const struct construct *outer = wanted->origin.parent;
    while (outer && !is_same_in_source(outer, wanted))
        outer = outer->origin.parent;
    if (outer)
        wanted->origin = outer->origin;
    else if (wanted->origin.step_count > TRACE_MOST_STEPS || wanted->origin.depth >= TRACE_DEEPEST_CONSTRUCTS)
        forget_path(wanted);
}

/* Sets its key. The acquire pairs with the release in add. */
static const struct construct *find(struct construct *wanted)
{
    uint64_t place = mixed(mixed(wanted->origin.hash, wanted->origin.opener.address), wanted->code);
    wanted->key = mixed(place, (uintptr_t)wanted->labels + wanted->kind);
    const struct construct *construct =
        __atomic_load_n(&buckets[wanted->key % BUCKET_COUNT], __ATOMIC_ACQUIRE);
    while (construct && construct->key != wanted->key)
        construct = construct->next;
    return construct;
}

/* With the process lock. Once the budget has no room for more origins, there is one for each opener. */
static const struct construct *add(struct construct *wanted)
{
    uint32_t new_steps = wanted->origin.steps ? 0 : wanted->origin.step_count;
    struct construct *construct =
        iflame_records_fullness < FULLNESS_NEW_FUNCTIONS_ONLY
            ? iflame_records_allocate_for_paths(sizeof *construct + new_steps * sizeof(struct step))
            : NULL;
    if (!construct) {
        forget_path(wanted);
        wanted->labels = NULL;
        const struct construct *known = find(wanted);
        if (known || !(construct = iflame_allocate(sizeof *construct)))
            return known;
    } else if (new_steps) {
        wanted->origin.steps = (struct step *)(construct + 1);
        origin_of_open_calls(wanted->origin.steps + new_steps);
    }
    iflame_copy(construct, wanted, sizeof *construct);
    construct->next = buckets[wanted->key % BUCKET_COUNT];
    __atomic_store_n(&buckets[wanted->key % BUCKET_COUNT], construct, __ATOMIC_RELEASE);
    return construct;
}

/* The call that counted code is making, if that is straight into the OpenMP library. */
static const struct pass_call *directive_at(const struct pass_slot *position)
{
    const struct block_state *state = iflame_block_state(position->owner);
    const struct pass_site *site = state ? pass_site_of(position, state->key.descriptor) : NULL;
    const struct pass_call *call =
        site && site->call != PASS_NONE ? &pass_calls(state->key.descriptor)[site->call] : NULL;
    const char *callee = call ? pass_target(&call->callee) : NULL;
    return callee && (iflame_after(callee, "GOMP_") || iflame_after(callee, "__kmpc_")) ? call : NULL;
}

const struct construct *iflame_construct_of_calls(const struct thread *thread, enum trace_construct_kind kind,
                                                  uintptr_t code, const struct pass_slot *position)
{
    struct construct wanted = {.kind = kind, .code = code, .labels = thread->labels.set};
    choose_origin(&wanted);
    const struct construct *construct = find(&wanted);
    if (LIKELY(construct))
        return construct;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    choose_origin(&wanted); /* a signal handler may have changed the frames */
    wanted.directive = trace_construct_is_region(kind) ? directive_at(position) : NULL;
    iflame_lock();
    if (!(construct = find(&wanted)))
        construct = add(&wanted);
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
        TRACE_RECORD_CONSTRUCT, sizeof *record + count * sizeof(trace_ref), NEEDED_FOR_COUNTS, NULL);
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
        ((trace_ref *)(record + 1))[i] = ref_of(origin->steps[i].address);
    iflame_records_publish();
}

/* A thread's origin is recorded only as the thread starts: by the time of a fork, its functions may be gone.
 */
// NOLINTNEXTLINE(misc-no-recursion): at most TRACE_DEEPEST_CONSTRUCTS deep
struct function *iflame_construct_record(const struct construct *construct)
{
    uintptr_t address = iflame_construct_address(construct);
    struct function *function = iflame_function_find(address);
    if (function)
        return function;
    const struct origin *origin = &construct->origin;
    bool has_origin = !origin->parent || origin->parent->kind == TRACE_CONSTRUCT_THREAD ||
                      iflame_construct_record(origin->parent);
    for (uint32_t i = 0; has_origin && i < origin->step_count; i++)
        has_origin = iflame_path_function(origin->steps[i].address, origin->steps[i].site) != NULL;
    if (origin->opener.address)
        iflame_path_function(origin->opener.address, origin->opener.site);
    if (construct->labels)
        iflame_label_set_record(construct->labels);
    iflame_lock();
    if (!(function = iflame_function_find(address)) && (function = iflame_function_add(address, 0)))
        write_record(construct, function->ref,
                     has_origin && (origin->step_count == 0 ||
                                    iflame_records_can_spare(origin->step_count * sizeof(trace_ref))));
    iflame_unlock();
    return function;
}
