/* Explains the --thread, --label and --by-label options that match nothing, by telling what there is to
 * match. The profile's runs must have been gathered. */
#include "post/commands/report/notes/notes.h"
#include "post/view/label_totals.h"

#include <string.h>

enum { LISTED_THREADS_MAX = 8, LISTED_LABELS_MAX = 12 };

static struct label_totals all_labels(const struct profile *profile)
{
    struct label_totals totals = {0};
    for (const struct run *run = profile->runs; run; run = run->next)
        label_totals_add(&totals, run, false);
    return totals;
}

/* A NULL value stands for any. */
static bool exists(const struct label_totals *totals, const char *key, const char *value)
{
    for (size_t i = 0; i < totals->count; i++)
        if (strcmp(totals->items[i].label.key, key) == 0 &&
            (!value || strcmp(totals->items[i].label.value, value) == 0))
            return true;
    return false;
}

static bool is_unmatched(const struct label_totals *totals, const struct label *wanted)
{
    return !exists(totals, wanted->key, *wanted->value ? wanted->value : NULL);
}

/* Lists the labels with this key if there are any, and otherwise all. */
static const char *tell_what_exists(struct arena *arena, const struct label_totals *totals, const char *key)
{
    if (totals->count == 0)
        return "There are no labels: a program sets them with iflame_label_set.";
    bool is_known = key && exists(totals, key, NULL);
    const char *list = NULL;
    size_t count = 0;
    for (size_t i = 0; i < totals->count; i++) {
        const struct label *label = &totals->items[i].label;
        if (is_known && strcmp(label->key, key) != 0)
            continue;
        if (++count > LISTED_LABELS_MAX)
            return arena_print(arena, "There are %s and more, which --info lists.", list);
        list = arena_join(arena, list, ", ", arena_print(arena, "%s=%s", label->key, label->value));
    }
    return arena_print(arena, "There %s %s.", count > 1 ? "are" : "is", list);
}

static bool check_label_choice(struct profile *profile, const struct thread_choice *choice,
                               struct error *error)
{
    bool has_thread = choice->glob_count == 0;
    for (size_t i = 0; i < choice->glob_count; i++)
        has_thread |= glob_matches_any_thread(choice->globs[i], profile);
    if (choice->label_count == 0 || !has_thread)
        return true;
    SCOPED(label_totals_deinit) struct label_totals totals = all_labels(profile);
    const struct label *unmatched = NULL;
    for (size_t i = choice->label_count; i-- > 0;)
        unmatched = is_unmatched(&totals, &choice->labels[i]) ? &choice->labels[i] : unmatched;
    const char *remedy = tell_what_exists(&profile->arena, &totals, unmatched ? unmatched->key : NULL);
    if (unmatched)
        return fail(error, remedy, "%s: nothing has the label %s=%s", profile->runs->input, unmatched->key,
                    unmatched->value);
    return fail(error, remedy, "%s: nothing matches %s at once", profile->runs->input,
                choice->glob_count ? "--thread and --label" : "every key of --label");
}

/* Lists the first few threads of which anything was recorded, or returns NULL if there are none. */
static const char *list_threads(struct profile *profile)
{
    const char *list = NULL;
    size_t count = 0;
    FOR_EACH_THREAD (run, thread, profile->runs) {
        if (thread->labels || (!thread->sums.known && !thread_next_part(thread)) || !thread->thread_count)
            continue;
        if (++count > LISTED_THREADS_MAX)
            return arena_print(&profile->arena, "%s and more, which --info lists", list);
        SCOPED_FREE char *label = thread_label(thread);
        list = arena_join(&profile->arena, list, ", ", label);
    }
    return list;
}

bool check_thread_choice(struct profile *profile, const struct thread_choice *choice, struct error *error)
{
    const char *threads = list_threads(profile);
    if (threads && !check_label_choice(profile, choice, error))
        return false;
    return !threads || !choice->glob_count ||
           fail(error, arena_print(&profile->arena, "The threads are: %s.", threads),
                "%s: no thread that was recorded matches --thread '%s'", profile->runs->input,
                choice->globs[0]);
}

void note_unmatched_threads(struct profile *profile, const struct thread_choice *choice)
{
    for (size_t i = 0; i < choice->glob_count; i++)
        if (!glob_matches_any_thread(choice->globs[i], profile))
            profile_notice(profile, NOTICE_WARNING, "no thread matches --thread '%s'", choice->globs[i]);
    SCOPED(label_totals_deinit) struct label_totals totals = all_labels(profile);
    for (size_t i = 0; i < choice->label_count; i++) {
        const struct label *label = &choice->labels[i];
        if (is_unmatched(&totals, label))
            profile_notice(profile, NOTICE_WARNING, "no label matches --label '%s=%s'. %s", label->key,
                           label->value, tell_what_exists(&profile->arena, &totals, label->key));
    }
    for (size_t i = 0; i < choice->heading_key_count; i++)
        if (!exists(&totals, choice->heading_keys[i], NULL))
            profile_notice(profile, NOTICE_WARNING, "no label has the key of --by-label '%s'. %s",
                           choice->heading_keys[i], tell_what_exists(&profile->arena, &totals, NULL));
}
