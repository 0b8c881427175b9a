#include "runtime/annotate/labels.h"

#include "runtime/record/fibers.h"
#include "runtime/record/paths.h"
#include "runtime/record/relabelling.h"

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
        iflame_labels_move_calls(thread);
    SIGNAL_FENCE();
    labels->changing = false;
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
