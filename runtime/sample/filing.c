#include "runtime/sample/filing.h"

#include "runtime/sites/chains.h"
#include "runtime/system/clock.h"
#include "runtime/trace/calls.h"

/* A sample that went past a top-level call would be time beside that call, and not a part of it. */
static bool is_outermost(const struct node *node)
{
    return node->details->depth <= 1;
}

static enum site_rank rank_of(const struct thread *thread, const struct node *node)
{
    const struct trace_node_details *details = &node->details->shared;
    uint64_t now = iflame_local.bookkeeping_start - thread->record->stopped_ticks;
    uint64_t running = details->running_since ? now - iflame_smaller(now, details->running_since) : 0;
    if (is_outermost(node) || details->timed_ticks + running >= iflame_ticks_of(TRACE_LONG_PATH_NS))
        return SITE_VITAL;
    return node->details->is_first_path ? SITE_MAIN : SITE_COMMON;
}

/* NULL if the call is not being recorded. */
static const struct node *last_node(const struct frame *frame)
{
    if (frame->kind == FRAME_TRUNCATED)
        frame = frame->last_with_path;
    return frame->node == &iflame_no_node ? NULL : frame->node;
}

/* Has `key` go on below the site that stands for the frame's function under `node`. */
static bool truncate_at(struct thread *thread, const struct frame *frame, const struct node *node,
                        struct site_key *key)
{
    const struct function *function =
        frame->node == &iflame_no_node ? frame->function : frame->node->details->function;
    struct site_key call = {.parent = node->details->ref,
                            .kind = TRACE_SITE_TRUNCATED,
                            .code = function ? function->ref : 0,
                            .rank = key->rank};
    if (node->details->depth == 0)
        thread->record->flags |= TRACE_THREAD_TRUNCATED_AT_TOP;
    return iflame_site(thread->tree, call, &key->parent) != NULL;
}

static bool begin_on_path(struct thread *thread, const struct frame *frame, const struct node *node,
                          struct site_key *key)
{
    key->parent = node->details->ref;
    return node == frame->node || truncate_at(thread, frame, node, key);
}

bool iflame_filing_begin(struct thread *thread, const struct frame *frame, struct site_key *key)
{
    const struct node *node = last_node(frame);
    key->rank = node == frame->node && rank_of(thread, node) != SITE_COMMON ? SITE_MAIN : SITE_COMMON;
    return node && begin_on_path(thread, frame, node, key);
}

bool iflame_file_by_function(struct thread *thread, const struct frame *frame, struct site_key key,
                             uint64_t count, uint64_t ns)
{
    const struct node *node = last_node(frame);
    if (!node)
        return false;
    key.rank = node == frame->node && node->details->is_first_path ? SITE_VITAL : rank_of(thread, node);
    bool is_filed = begin_on_path(thread, frame, node, &key) && iflame_site_add(thread->tree, key, count, ns);
    if (!is_filed)
        iflame_node_note_truncation(node);
    else if (key.kind != TRACE_SITE_PROFILER)
        iflame_chain_note_part(thread, frame, key, 0, count, ns);
    while (!is_filed && !is_outermost(node)) {
        node = node->parent;
        key.rank = rank_of(thread, node);
        is_filed = truncate_at(thread, frame, node, &key) && iflame_site_add(thread->tree, key, count, ns);
    }
    return is_filed;
}

trace_ref iflame_filing_call(const struct thread *thread, const struct pass_slot *position)
{
    const struct block_state *state = position ? iflame_block_state(position->owner) : NULL;
    if (!state || state->tree != thread->tree)
        return 0;
    const struct pass_site *site = pass_site_of(position, state->key.descriptor);
    return site ? iflame_call_ref(state->key.descriptor, state->module, site) : 0;
}
