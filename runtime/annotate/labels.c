#include "runtime/annotate/labels.h"

#include "runtime/record/calls.h"
#include "runtime/record/fibers.h"
#include "runtime/record/timing.h"
#include "runtime/record/tree.h"

/* A signal handler only pushes above the calls that are being moved, unless one of its own folds onto them.
 * That takes a deep path, so a stack up to this depth moves without the cost of blocking signals. */
enum { DEEPEST_OPEN_MOVE = 48 };

/* With signals blocked. */
static struct node *add_root(struct tree *tree, struct label_set *set)
{
    struct node *root = iflame_child_find(&tree->root, set->function.address);
    if (!root && iflame_label_set_record(set) &&
        (root = iflame_tree_add_node(tree, &tree->root, &set->function)))
        root->details->depth = 0;
    return root;
}

struct node *iflame_labels_root(struct thread *thread)
{
    struct label_set *set = thread->labels.set;
    if (!set)
        return &thread->tree->root;
    struct node *root = iflame_child_find(&thread->tree->root, set->function.address);
    if (LIKELY(root))
        return root;
    struct pause pause;
    iflame_pause_begin(&pause);
    root = add_root(thread->tree, set);
    if (!root) {
        thread->labels.set = NULL;
        iflame_misuse(TRACE_MISUSE_LABEL_IGNORED);
    }
    iflame_pause_end(&pause);
    return root ? root : &thread->tree->root;
}

/* A node has no count of the calls that pass through it, so nothing could stand in for their time: they
 * and their successors are all timed. */
static void mark_as_split(struct thread *thread, bool start_clocks)
{
    if (!iflame_timing_is_on())
        return;
    for (struct frame *frame = iflame_open_frame(iflame_local.top);
         (frame = iflame_frame_on_path(frame))->key != KEY_ROOT; frame = iflame_open_frame(frame - 1)) {
        if (frame->node == &iflame_no_node)
            continue;
        frame->node->details->shared.histogram.split = 1;
        iflame_timing_insist(frame->node);
        if (start_clocks && iflame_frame_may_be_timed(frame))
            iflame_timing_adopt(thread, frame, 0);
    }
}

void iflame_labels_adopt(struct thread *thread)
{
    mark_as_split(thread, false);
    iflame_calls_adopt(thread);
    mark_as_split(thread, true);
}

static void move_calls(struct thread *thread)
{
    struct pause pause;
    bool is_deep = iflame_stack_depth(thread->stack, iflame_local.top) > DEEPEST_OPEN_MOVE;
    if (is_deep)
        iflame_pause_begin(&pause);
    iflame_clocks_hold(thread, iflame_timing_is_on());
    iflame_clocks_stop(thread, iflame_open_frame(iflame_local.top), NULL);
    iflame_labels_adopt(thread);
    iflame_clocks_hold(thread, false);
    if (is_deep)
        iflame_pause_end(&pause);
}

static void change(struct thread *thread, const struct user_text *key, const struct user_text *value)
{
    struct thread_labels *labels = &thread->labels;
    if (labels->changing) {
        iflame_misuse(TRACE_MISUSE_LABEL_IGNORED);
        return;
    }
    if (thread->fiber)
        iflame_fibers_catch_up();
    labels->changing = true;
    SIGNAL_FENCE();
    iflame_label_list_put(&labels->wanted, key, value);
    labels->set = labels->wanted.count ? iflame_label_set_of(&labels->wanted) : NULL;
    if (iflame_labels_root(thread) != iflame_stack_root(thread->stack)->node)
        move_calls(thread);
    SIGNAL_FENCE();
    labels->changing = false;
}

void iflame_labels_finish_change(struct thread *thread)
{
    if (LIKELY(!thread->labels.changing))
        return;
    move_calls(thread);
    thread->labels.changing = false;
}

/* NULL for a key that is missing or one too many, which has been counted. */
static struct user_text *key_named(const char *name)
{
    struct user_text *key = iflame_text_intern(TEXT_LABEL_KEY, name);
    return key->use == TEXT_LABEL_KEY ? key : NULL;
}

void iflame_labels_set(const char *key, const char *value)
{
    struct thread *thread = iflame_thread_ready(0);
    struct user_text *text = thread ? key_named(key) : NULL;
    if (text)
        change(thread, text, iflame_text_intern_value(text, value));
}

void iflame_labels_clear(const char *key)
{
    struct thread *thread = iflame_thread_ready(0);
    struct user_text *text = thread ? key_named(key) : NULL;
    if (text)
        change(thread, text, NULL);
}
