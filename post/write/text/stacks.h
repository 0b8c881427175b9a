/* Spells out a call stack on one line: "main > parse > next_token". The caller frees the text. */
#ifndef IFLAME_POST_WRITE_TEXT_STACKS_H
#define IFLAME_POST_WRITE_TEXT_STACKS_H

#include "post/view/view.h"

/* A frame's name for a sentence or a path, where a very long one is trimmed unless --full-names was given. */
const char *brief_name(struct arena *arena, const struct view *view, uint32_t frame);

/* The innermost calls that a thread was in when its run ended or was read. */
char *spell_thread_stack(const struct view *view, const struct thread *thread, uint32_t max_frames);

char *spell_timeline_path(const struct view *view, const struct timeline *timeline, uint32_t path);

char *spell_lock_path(const struct view *view, struct lock_path path);

#endif
