/* Says for --info how stable a profile of several runs is, and how far they overlap. */
#ifndef IFLAME_POST_WRITE_TEXT_STABILITY_FACTS_H
#define IFLAME_POST_WRITE_TEXT_STABILITY_FACTS_H

#include "post/view/view.h"

/* The texts belong to the arena, and are not escaped. Each is NULL unless two runs have the weight. */
struct stability_facts {
    const char *stability;
    const char *overlap;
};

struct stability_facts describe_stability(struct arena *arena, const struct view *view,
                                          const struct weight *weight);

#endif
