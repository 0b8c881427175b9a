#include "post/model/run.h"

#include "post/support/memory.h"

char *thread_label(const struct thread *thread)
{
    const char *name = thread->name && *thread->name ? thread->name : "thread";
    if (thread->thread_count > 1)
        return allocate_text("%s (tid %u and %u more)", name, thread->tid, thread->thread_count - 1);
    return allocate_text("%s (tid %u)", name, thread->tid);
}
