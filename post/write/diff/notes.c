#include "post/write/diff/notes.h"

#include "post/diff/wording.h"
#include "post/write/svg/graph.h"

#include <math.h>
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
    const struct diff_paths *paths = &diff->upright;
    uint32_t largest = ROOT_NODE;
    size_t count = 0;
    for (uint32_t node = 1; node < paths->view.node_count; node++) {
        const struct diff_entry *entry = &paths->entries[node];
        if (!diff_starts_branch(diff, node, presence))
            continue;
        if (count++ == 0 ||
            fabs(change_difference(&entry->total)) > fabs(change_difference(&paths->entries[largest].total)))
            largest = node;
    }
    if (count > 0)
        sentences_add(findings, arena, "%s: %s%s.", presence == PRESENT_APPEARED ? "Appeared" : "Vanished",
                      diff_path_text(arena, &paths->view, largest),
                      count > 1 ? arena_print(arena, ", and %s more", format_count(count - 1).text) : "");
}

struct diff_notes diff_notes_of(struct arena *arena, const struct diff *diff, const struct gates *gates)
{
    struct diff_notes notes = {0};
    for (size_t i = 0; i < diff->findings.count; i++)
        sentences_add(&notes.findings, arena, "%s", diff->findings.items[i]);
    note_branches(&notes.findings, arena, diff, PRESENT_APPEARED);
    note_branches(&notes.findings, arena, diff, PRESENT_VANISHED);
    for (size_t i = 0; i < gates->count; i++) {
        const struct gate *gate = &gates->items[i];
        sentences_add(gate->failed ? &notes.warnings : &notes.findings, arena, "%s", gate->outcome);
    }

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
