#include "post/write/text/stacks.h"

#include "post/model/names.h"
#include "post/support/text.h"

enum { PATH_FRAMES_MAX = 512, BRIEF_NAME_WIDTH = 40 };

const char *brief_name(struct arena *arena, const struct view *view, uint32_t frame)
{
    const char *name = view->names[frame];
    return view->settings.name_style == NAMES_FULL ? name : trim_name(arena, name, BRIEF_NAME_WIDTH);
}

/* With `folds`, recursive calls in a row are named once. */
static char *spell(const struct view *view, const uint32_t *frames, uint32_t count, bool is_cut, bool folds)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    struct text_buffer path;
    text_buffer_open(&path);
    fputs(is_cut ? "... > " : "", path.stream);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = i;
        while (folds && i + 1 < count && frames[i + 1] == frames[i])
            i++;
        fprintf(path.stream, "%s%s%s", first ? " > " : "", brief_name(&arena, view, frames[i]),
                i > first ? " (recursive)" : "");
    }
    return text_buffer_close(&path);
}

char *spell_thread_stack(const struct view *view, const struct thread *thread, uint32_t max_frames)
{
    /* The stack has no entries for folded calls, so the number of recursive calls in it would mislead. */
    uint32_t first = thread->stack_depth;
    for (uint32_t shown = 0; first > 0 && shown < max_frames; first--)
        shown += first == 1 || thread->stack[first - 1] != thread->stack[first - 2];
    return spell(view, &thread->stack[first], thread->stack_depth - first, first > 0, true);
}

char *spell_timeline_path(const struct view *view, const struct timeline *timeline, uint32_t path)
{
    uint32_t frames[PATH_FRAMES_MAX], first = PATH_FRAMES_MAX;
    for (; path && first > 0; path = timeline->paths[path].parent)
        frames[--first] = timeline->paths[path].frame;
    return spell(view, frames + first, PATH_FRAMES_MAX - first, path != 0, false);
}

char *spell_lock_path(const struct view *view, struct lock_path path)
{
    return spell(view, path.frames, path.depth, false, true);
}
