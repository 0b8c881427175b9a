/* Puts where the time of one slow call went into words. post/viewer/html/timeline/breakdown.js does the same
 * for the viewer. */
#ifndef IFLAME_POST_WRITE_TEXT_BREAKDOWN_H
#define IFLAME_POST_WRITE_TEXT_BREAKDOWN_H

#include "post/model/breakdown.h"
#include "post/view/view.h"

/* "2.10 ms running, 300 ms blocked; in store 299 ms (mostly usleep), self ~2.05 ms". The callees' times are
 * those of `figure`. `is_brief` is for a terminal, and gives fewer callees and shorter names. The text is
 * escaped, and belongs to the arena. */
const char *describe_breakdown(struct arena *arena, const struct view *view,
                               const struct breakdown *breakdown, enum figure figure, bool is_brief);

/* "running", "blocked", "preempted" */
extern const char *const figure_names[FIGURE_WHOLE];

#endif
