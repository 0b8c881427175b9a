#include "post/write/text/breakdown.h"

#include "post/model/names.h"
#include "post/support/text.h"
#include "post/write/text/stacks.h"

#include <stdlib.h>

enum {
    BRIEF_CALLEES = 3,
    BRIEF_NAME_WIDTH = 32,
    /* A share of the call, or a doubt about a callee's time, is worth telling from one in this many. */
    NOTABLE_DIVISOR = 50,
};

const char *const figure_names[FIGURE_WHOLE] = {"running", "blocked", "preempted"};

struct ranked_callee {
    const struct callee_time *callee;
    uint64_t ns;
};

static int compare_callees(const void *left, const void *right)
{
    const struct ranked_callee *a = left;
    const struct ranked_callee *b = right;
    return a->ns != b->ns ? compare_numbers(b->ns, a->ns) : (a->callee > b->callee) - (a->callee < b->callee);
}

static const char *name_of(struct arena *arena, const struct view *view, uint32_t frame, bool is_brief)
{
    const char *name = frame == ROOT_FRAME ? "self" : text_escape(arena, brief_name(arena, view, frame), "");
    return is_brief && text_width(name) > BRIEF_NAME_WIDTH
               ? text_shorten(arena, trim_name(arena, name, BRIEF_NAME_WIDTH), BRIEF_NAME_WIDTH)
               : name;
}

/* Whether over half of the figure is in the inner function, even if all the callee's other time is too. */
static bool is_mostly_inner(struct ranked_callee ranked)
{
    uint64_t other_ns = saturating_subtract(ranked.callee->figures.ns[FIGURE_WHOLE], ranked.ns);
    return ranked.callee->inner_frame &&
           saturating_subtract(ranked.callee->inner_ns, other_ns) > ranked.ns / 2;
}

static const char *describe_callees(struct arena *arena, const struct view *view,
                                    const struct breakdown *breakdown, enum figure figure, bool is_brief)
{
    SCOPED_FREE struct ranked_callee *ranked = allocate(breakdown->callee_count + 1, sizeof(*ranked));
    uint64_t whole_ns = breakdown->figures.ns[figure], unknown_ns = whole_ns, others_ns = 0;
    for (uint32_t i = 0; i < breakdown->callee_count; i++) {
        ranked[i] = (struct ranked_callee){&breakdown->callees[i], breakdown->callees[i].figures.ns[figure]};
        unknown_ns = saturating_subtract(unknown_ns, ranked[i].ns);
    }
    qsort(ranked, breakdown->callee_count, sizeof(*ranked), compare_callees);
    bool has_samples = figure != FIGURE_BLOCKED;
    uint64_t doubt_ns = figure != FIGURE_WHOLE && breakdown->is_split_estimated
                            ? UINT64_MAX
                            : saturating_add(unknown_ns, has_samples ? breakdown->sampled_ns : 0);
    const char *list = NULL;
    for (uint32_t i = 0; i < breakdown->callee_count; i++) {
        const struct callee_time *callee = ranked[i].callee;
        if (ranked[i].ns <= whole_ns / NOTABLE_DIVISOR || (is_brief && i >= BRIEF_CALLEES)) {
            saturating_add_to(&others_ns, ranked[i].ns);
            continue;
        }
        const char *text = arena_print(arena, "%s %s%s", name_of(arena, view, callee->frame, is_brief),
                                       inexact_signs(false, doubt_ns > ranked[i].ns / NOTABLE_DIVISOR),
                                       format_duration((double)ranked[i].ns).text);
        if (is_mostly_inner(ranked[i]))
            text = arena_print(arena, "%s (mostly %s)", text,
                               name_of(arena, view, callee->inner_frame, is_brief));
        list = arena_join(arena, list, ", ", text);
    }
    if (others_ns > whole_ns / NOTABLE_DIVISOR)
        list = arena_join(arena, list, ", ",
                          arena_print(arena, "others ~%s", format_duration((double)others_ns).text));
    if (list && unknown_ns > whole_ns / NOTABLE_DIVISOR)
        list = arena_print(arena, "%s, unknown %s", list, format_duration((double)unknown_ns).text);
    return list ? arena_print(arena, "in %s", list) : "no sample tells where";
}

const char *describe_breakdown(struct arena *arena, const struct view *view,
                               const struct breakdown *breakdown, enum figure figure, bool is_brief)
{
    const char *split = NULL;
    for (int i = 0; i < FIGURE_WHOLE; i++)
        if (breakdown->figures.ns[i])
            split = arena_join(
                arena, split, ", ",
                arena_print(arena, "%s%s %s", inexact_signs(false, breakdown->is_split_estimated),
                            format_duration((double)breakdown->figures.ns[i]).text, figure_names[i]));
    return arena_join(arena, split, "; ", describe_callees(arena, view, breakdown, figure, is_brief));
}
