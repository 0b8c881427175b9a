#include "runtime/record/paths.h"

#include "runtime/record/constructs.h"
#include "runtime/record/rations.h"
#include "runtime/record/trees.h"
#include "runtime/trace/records.h"

enum {
    /* A call folds onto its nearest ancestor of the same function when the path holds that function
     * this often, or at all once the path is this deep or its ration runs low. */
    MOST_REPEATS = 64,
    DEEPEST_RECURSION = 256,
};

struct function *iflame_path_function(uintptr_t address, uintptr_t site)
{
    struct function *function = iflame_function_find(address);
    if (function)
        return function;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    if (iflame_construct_at(address)) {
        function = iflame_construct_record(iflame_construct_at(address));
    } else {
        iflame_lock();
        function = iflame_function_or_zone_add(address, site);
        iflame_unlock();
    }
    iflame_bookkeeping_end(&work);
    return function;
}

struct recursion {
    struct node *nearest; /* ancestor of the same function, or NULL */
    bool folds;
};

static struct recursion recursion_of(struct tree *tree, struct node *parent, uintptr_t address)
{
    uint32_t depth = parent->details->depth, repeats = 0;
    bool is_urgent = iflame_ration_wants_fold(tree, parent);
    struct recursion found = {0};
    for (struct node *node = parent; (is_urgent || depth >= MOST_REPEATS) && node->details->depth > 0;
         node = node->parent)
        if (node->address == address && repeats++ == 0)
            found.nearest = node;
    bool is_deep = repeats >= MOST_REPEATS || depth >= DEEPEST_RECURSION;
    found.folds = found.nearest && (is_deep || is_urgent);
    if (found.folds && !is_deep)
        iflame_records_set_flag(TRACE_FLAG_FOLDED_EARLY);
    return found;
}

/* With signals blocked. */
static struct node *add_child(struct thread *thread, struct node *parent, uintptr_t address, uintptr_t site)
{
    struct tree *tree = thread->tree;
    struct node *child = iflame_child_find(parent, address); /* a signal handler may have added it */
    struct function *function = child ? NULL : iflame_path_function(address, site);
    if (!function || (child = iflame_child_revive(parent, function)))
        return child;
    struct recursion recursion = recursion_of(tree, parent, address);
    child = recursion.folds ? iflame_tree_add_fold(tree, parent, recursion.nearest)
                            : iflame_tree_add_node(tree, parent, function);
    /* A folded recursion may find new paths without end, and their tail calls must be jumps from the first.
     */
    if (child && !recursion.folds && (recursion.nearest || function->is_recursive))
        child->details->is_passed_over = parent->details->is_passed_over || parent->details->is_fold_target;
    /* Threads are named after they start, and a killed process gets no other chance to ask. */
    if (child && (tree->node_count & (tree->node_count - 1)) == 0)
        iflame_thread_refresh_name(thread);
    return child;
}

static struct node *find_or_add(struct thread *thread, struct node *parent, uintptr_t address, uintptr_t site,
                                bool is_exempt)
{
    struct node *child = iflame_child_find(parent, address);
    if (child || parent == &iflame_no_node)
        return child;
    struct tree *tree = thread->tree;
    if ((is_exempt || iflame_ration_admits(tree, parent, address)) && iflame_tree_may_grow(tree)) {
        struct bookkeeping work;
        iflame_bookkeeping_begin(&work);
        child = add_child(thread, parent, address, site);
        tree->refusals = child ? 0 : 1;
        iflame_bookkeeping_end(&work);
    }
    if (!child)
        iflame_node_note_truncation(parent);
    return child;
}

struct node *iflame_path_child(struct thread *thread, struct node *parent, uintptr_t address, uintptr_t site)
{
    return find_or_add(thread, parent, address, site, false);
}

struct node *iflame_path_moved(struct thread *thread, struct node *parent, const struct frame *frame,
                               uintptr_t site)
{
    const struct details *old = frame->node->details;
    bool was_first = old && old->is_first_path && frame->kind != FRAME_FOLDED &&
                     iflame_records_fullness < FULLNESS_NEW_FUNCTIONS_ONLY;
    struct node *child = find_or_add(thread, parent, frame->address, site, was_first);
    if (was_first && child && child->details)
        child->details->is_first_path = true;
    return child;
}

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
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    root = add_root(thread->tree, set);
    if (!root) {
        thread->labels.set = NULL;
        iflame_misuse(TRACE_MISUSE_LABEL_IGNORED);
    }
    iflame_bookkeeping_end(&work);
    return root ? root : &thread->tree->root;
}
