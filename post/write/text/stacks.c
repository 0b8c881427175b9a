#include "post/write/text/stacks.h"

#include "post/support/text.h"

#include <stdlib.h>

/* Recursive calls in a row take the room of one frame. */
static uint32_t first_shown(const struct thread *thread, uint32_t max_frames)
{
    uint32_t first = thread->stack_depth;
    for (uint32_t shown = 0; first > 0 && shown < max_frames; first--)
        shown += first == 1 || thread->stack[first - 1] != thread->stack[first - 2];
    return first;
}

void print_stack(FILE *out, size_t columns, const char *prefix, const struct view *view,
                 const struct thread *thread, uint32_t max_frames)
{
    struct text_buffer path;
    text_buffer_open(&path);
    uint32_t first = first_shown(thread, max_frames);
    fputs(first ? "... > " : "", path.stream);
    for (uint32_t i = first; i < thread->stack_depth; i++) {
        fprintf(path.stream, "%s%s", i > first ? " > " : "", view->names[thread->stack[i]]);
        /* The stack has no entries for folded calls, so their number would mislead. */
        uint32_t outermost = i;
        while (i + 1 < thread->stack_depth && thread->stack[i + 1] == thread->stack[i])
            i++;
        fputs(i > outermost ? " (recursive)" : "", path.stream);
    }
    char *text = text_buffer_close(&path);
    print_wrapped(out, columns, strspn(prefix, " ") + 2, "%s%s", prefix, text);
    free(text);
}
