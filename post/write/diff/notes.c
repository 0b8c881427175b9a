#include "post/write/diff/notes.h"

#include "post/diff/wording.h"
#include "post/write/svg/graph.h"

#include <string.h>

static void add_once(struct sentences *sentences, struct arena *arena, const char *text)
{
    for (size_t i = 0; i < sentences->count; i++)
        if (strcmp(sentences->items[i], text) == 0)
            return;
    sentences_add(sentences, arena, "%s", text);
}

/* A branch may be too narrow to see, so the largest is named. */
static void note_branches(struct sentences *findings, struct arena *arena, const struct diff *diff,
                          enum presence presence)
{
    size_t count;
    SCOPED_FREE uint32_t *nodes = diff_branches(diff, presence, &count);
    if (count > 0)
        sentences_add(findings, arena, "%s: %s%s.", presence == PRESENT_APPEARED ? "Appeared" : "Vanished",
                      diff_path_text(arena, &diff->upright.view, nodes[0]),
                      count > 1 ? arena_print(arena, ", and %s more", format_count(count - 1).text) : "");
}

struct diff_notes diff_notes_of(struct arena *arena, const struct diff *diff, const struct gates *gates)
{
    struct diff_notes notes = {0};
    const struct gate **sorted = gates_worst_first(arena, gates);
    for (size_t i = 0; i < gates->count; i++)
        sentences_add(&notes.verdict, arena, "%s", sorted[i]->outcome);
    for (size_t i = 0; i < diff->verdict.count; i++)
        sentences_add(&notes.verdict, arena, "%s", diff->verdict.items[i]);
    for (size_t i = 0; i < diff->findings.count; i++)
        sentences_add(&notes.findings, arena, "%s", diff->findings.items[i]);
    note_branches(&notes.findings, arena, diff, PRESENT_APPEARED);
    note_branches(&notes.findings, arena, diff, PRESENT_VANISHED);

    for (size_t i = 0; i < diff->warnings.count; i++)
        add_once(&notes.warnings, arena, diff->warnings.items[i]);
    const struct profile *profile = diff->upright.view.profile;
    for (uint32_t i = 0; i < profile->notice_count; i++)
        if (profile->notices[i].kind == NOTICE_WARNING)
            add_once(&notes.warnings, arena, profile->notices[i].text);

    sentences_add(&notes.context, arena, "Before: %s", diff->captions[BEFORE]);
    sentences_add(&notes.context, arena, "After: %s", diff->captions[AFTER]);
    if (diff->settings.view.selection)
        sentences_add(&notes.context, arena, "Compared with %s", diff->settings.view.selection);
    if (diff->settings.view.inverted)
        sentences_add(&notes.context, arena, "%s", inverted_note);
    for (size_t i = 0; i < diff->noise.count; i++)
        sentences_add(&notes.context, arena, "%s", diff->noise.items[i]);
    return notes;
}
