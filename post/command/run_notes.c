#include "post/command/run_notes.h"

#include "post/support/numbers.h"
#include "post/support/text.h"

#include <fnmatch.h>
#include <stdlib.h>

/* What the traces of one run know of its children. */
struct family {
    const struct source *first_process; /* or NULL */
    uint64_t children, unrecorded, present;
    bool is_full; /* they have used up their budget */
};

static const char *folder_of(struct arena *arena, const char *path)
{
    int length = folder_length(path);
    return length ? arena_print(arena, "%.*s", length, path) : ".";
}

/* A child that starts after its parent has ended, as a daemon does, is not in the parent's count. */
static uint64_t count_children_beside(struct arena *arena, const struct source *parent)
{
    struct sources beside = {0};
    sources_add_namesakes(&beside, arena, parent->path);
    uint64_t count = 0;
    for (size_t i = 0; i < beside.count; i++) {
        const struct trace_header *header = &beside.items[i].glance.header;
        if (beside.items[i].glance.is_recorded && header->run_id == parent->glance.header.run_id)
            count = greatest_number(count,
                                    saturating_subtract(header->children.count, header->children.unrecorded));
    }
    free(beside.items);
    return count;
}

static void note_missing(struct profile *profile, const struct family *family, uint64_t missing)
{
    const char *cause =
        family->is_full ? "The children had used up their budget: raise IFLAME_MAX_SIZE."
        : family->unrecorded >= missing
            ? "They could make no file, as after a daemon has dropped its privileges and closed "
              "its descriptors. Set IFLAME_OUTPUT to a folder that they can write."
            : "Their traces are not in this folder.";
    if (missing)
        profile_notice(profile, NOTICE_WARNING, "%s: %s of its %s child processes %s missing. %s",
                       family->first_process->path, format_count(missing).text,
                       format_count(family->children).text, missing == 1 ? "is" : "are", cause);
}

static void note_children(struct profile *profile, struct family *family, bool is_only_input)
{
    const struct source *parent = family->first_process;
    if (parent->in_folder) {
        note_missing(profile, family, saturating_subtract(family->children, family->present));
        return;
    }
    uint64_t recorded = saturating_subtract(family->children, family->unrecorded);
    if (is_only_input)
        recorded = greatest_number(recorded, count_children_beside(&profile->arena, parent));
    const char *remedy = fnmatch("*.old", parent->path, 0) == 0
                             ? "name their traces too"
                             : arena_print(&profile->arena, "name the folder: iflame-report %s",
                                           folder_of(&profile->arena, parent->path));
    if (recorded > family->present)
        profile_notice(profile, NOTICE_HINT,
                       "%s: this leaves out %s child process%s. To include children, %s", parent->path,
                       format_count(recorded - family->present).text,
                       recorded - family->present == 1 ? "" : "es", remedy);
    note_missing(profile, family, family->unrecorded);
}

/* The only trace that had the wanted name, or NULL. Several show that someone has kept them. */
static const struct source *only_name_holder(const struct sources *sources)
{
    const struct source *holder = NULL;
    for (const struct source *source = sources->items; source < sources->items + sources->count; source++) {
        if (holder && source_holds_name(source))
            return NULL;
        holder = source_holds_name(source) ? source : holder;
    }
    return holder;
}

/* One earlier run is still there as NAME.old, which matters only to those who expect a whole folder. */
static void note_burst(struct profile *profile, const struct source *source)
{
    uint64_t replaced = source ? source->glance.header.burst : 0;
    if (replaced > 1 || (replaced == 1 && source->in_folder))
        profile_notice(profile, NOTICE_HINT,
                       "%s: this is only the last of %s runs that replaced one another's traces in quick "
                       "succession. To keep them all, record them with IFLAME_OUTPUT=FOLDER/.",
                       source->path, format_count(replaced + 1).text);
}

/* In a folder that IFLAME_OUTPUT names, and in a job's, that is the very purpose. */
static void note_several_runs(struct profile *profile, const struct sources *sources)
{
    uint64_t runs = 0;
    bool has_older = false; /* from a release that gave runs no identity */
    for (const struct source *source = sources->items; source < sources->items + sources->count; source++) {
        const struct trace_header *header = &source->glance.header;
        runs += source->in_folder && header->name_holder && !trace_is_child(header);
        has_older |= source->in_folder && source->glance.is_recorded && !header->run_id;
    }
    if (runs + has_older > 1 && profile->runs && !profile->runs->has_rank)
        profile_notice(profile, NOTICE_HINT, "this adds up %s%s separate runs. To see one, name its traces.",
                       has_older ? "at least " : "", format_count(runs + has_older).text);
}

static void note_pointer(struct profile *profile, const struct source *source)
{
    if (source->glance.is_pointer && !source->glance.is_running)
        profile_notice(
            profile, NOTICE_HINT,
            "%s: this only points to a hidden file, since its process could not finish it. To take "
            "it elsewhere, use 'iflame-ctl snapshot' or --trace.",
            source->path);
}

static void add_member(struct family *family, const struct source *source)
{
    const struct trace_header *header = &source->glance.header;
    if (trace_is_child(header))
        family->present++;
    else
        family->first_process = source;
    family->children = greatest_number(family->children, header->children.count);
    family->unrecorded = greatest_number(family->unrecorded, header->children.unrecorded);
    family->is_full |= header->children.refused > 0;
}

void note_runs(struct profile *profile, const struct sources *sources)
{
    if (sources->count == 0)
        return;
    struct map runs = {0};
    struct family *families = allocate(sources->count, sizeof(*families));
    for (const struct source *source = sources->items; source < sources->items + sources->count; source++) {
        if (!source->glance.is_recorded || !source->glance.header.run_id)
            continue;
        add_member(&families[map_intern(&runs, source->glance.header.run_id, (uint32_t)runs.count)], source);
        note_pointer(profile, source);
    }
    for (struct family *family = families; family < families + runs.count; family++)
        if (family->first_process)
            note_children(profile, family, sources->count == 1);
    note_burst(profile, only_name_holder(sources));
    note_several_runs(profile, sources);
    free(families);
    map_deinit(&runs);
}
