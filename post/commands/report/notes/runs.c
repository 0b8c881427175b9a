/* Says what a report lacks of the runs that its traces belong to: children, and runs that were replaced. */
#include "post/commands/report/notes/notes.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/transform/starts.h"

#include <fnmatch.h>
#include <stdlib.h>

/* What the traces of one run know of its children. */
struct family {
    const struct source *first_process; /* or NULL */
    const struct source *in_folder;     /* any one that the user did not name, or NULL */
    uint64_t children, unrecorded, present;
    bool is_full; /* they have used up their budget */
};

static const char *folder_of(struct arena *arena, const char *path)
{
    int length = folder_length(path);
    return length ? arena_print(arena, "%.*s", length, path) : ".";
}

/* What the traces beside a parent's tell. A child that starts after its parent has ended, as a daemon does,
 * is not in the parent's count. */
struct neighbours {
    uint64_t children;
    bool has_other_runs; /* that a report on the folder would add in */
};

static struct neighbours find_neighbours(struct arena *arena, const struct source *parent)
{
    struct sources beside = {0};
    struct neighbours found = {0};
    sources_add_namesakes(&beside, arena, parent->path);
    for (size_t i = 0; i < beside.count; i++) {
        const struct trace_header *header = &beside.items[i].glance.header;
        if (!beside.items[i].glance.is_recorded)
            continue;
        if (header->run_id == parent->glance.header.run_id)
            found.children = greatest_number(
                found.children, saturating_subtract(header->children.count, header->children.unrecorded));
        else
            found.has_other_runs |= !header->name_holder || !trace_is_child(header);
    }
    free(beside.items);
    return found;
}

static const char *way_to_children(struct arena *arena, const char *parent, struct neighbours neighbours,
                                   bool may_give_command)
{
    if (fnmatch("*.old", parent, 0) == 0)
        return "name their traces too";
    if (!may_give_command)
        return "name the folder that the run was recorded in";
    return arena_print(arena, "name the folder%s: iflame-report %s",
                       neighbours.has_other_runs ? ", which holds other runs too" : "",
                       folder_of(arena, parent));
}

static void note_missing(struct profile *profile, const struct family *family, uint64_t missing)
{
    const char *cause =
        family->is_full ? "The children had used up their budget: raise IFLAME_MAX_SIZE."
        : family->unrecorded >= missing
            ? "They could make no file, as under a strict seccomp filter. If a daemon has dropped its "
              "privileges and closed its descriptors, set IFLAME_OUTPUT to a folder that they can write."
            : "Their traces are not in this folder.";
    if (missing)
        profile_notice(profile, NOTICE_WARNING, "%s: %s of its %s child processes %s missing. %s",
                       family->first_process->path, format_count(missing).text,
                       format_count(family->children).text, missing == 1 ? "is" : "are", cause);
}

static void note_children(struct profile *profile, struct family *family, bool is_only_input,
                          bool may_give_command)
{
    const struct source *parent = family->first_process;
    if (parent->in_folder) {
        note_missing(profile, family, saturating_subtract(family->children, family->present));
        return;
    }
    struct neighbours neighbours =
        is_only_input ? find_neighbours(&profile->arena, parent) : (struct neighbours){0};
    uint64_t recorded =
        greatest_number(neighbours.children, saturating_subtract(family->children, family->unrecorded));
    const char *remedy = way_to_children(&profile->arena, parent->path, neighbours, may_give_command);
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
static void note_replaced_runs(struct profile *profile, const struct source *source)
{
    uint64_t replaced = source ? source->glance.header.burst : 0;
    if (replaced > 1 || (replaced == 1 && source->in_folder))
        profile_notice(profile, NOTICE_HINT,
                       "%s: this is only the last of %s runs that replaced one another's traces in quick "
                       "succession. To keep them all, record them with IFLAME_OUTPUT=FOLDER/.",
                       source->path, format_count(replaced + 1).text);
}

/* In a folder that IFLAME_OUTPUT names, and in a job's, that is the very purpose. The saved traces and those
 * of release 0.1.0 have no run's identity, so a folder with any of them goes by its processes. */
static void note_several_runs(struct profile *profile, const struct sources *sources, uint64_t named_runs)
{
    bool has_older = false, has_saved = false;
    for (const struct source *source = sources->items; source < sources->items + sources->count; source++)
        has_older |= source->in_folder && source->glance.is_recorded && !source->glance.header.run_id;
    for (const struct run *run = profile->runs; run; run = run->next)
        has_saved |= named_runs && run->saved.origin;
    if (!profile->runs || profile->runs->has_rank)
        return;
    if (named_runs > 1 && !has_older && !has_saved)
        profile_notice(profile, NOTICE_HINT, "this adds up %s separate runs. To see one, name its traces.",
                       format_count(named_runs).text);
    else if ((has_older || has_saved) && count_starts(profile->runs) > 1)
        profile_notice(profile, NOTICE_HINT, "this adds up separate runs%s. To see one, name its traces.",
                       has_saved ? ", some of them from saved traces" : "");
}

static void note_orphans(struct profile *profile, const struct family *family)
{
    profile_notice(profile, NOTICE_HINT,
                   "%s is of a child process, and its run's first process has no trace in this folder.",
                   family->in_folder->path);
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
    if (source->in_folder && !family->in_folder)
        family->in_folder = source;
    family->children = greatest_number(family->children, header->children.count);
    family->unrecorded = greatest_number(family->unrecorded, header->children.unrecorded);
    family->is_full |= header->children.refused > 0;
}

void note_runs(struct profile *profile, const struct sources *sources, bool may_give_command)
{
    if (sources->count == 0)
        return;
    SCOPED(map_deinit) struct map runs = {0};
    SCOPED_FREE struct family *families = allocate(sources->count, sizeof(*families));
    for (const struct source *source = sources->items; source < sources->items + sources->count; source++) {
        if (!source->glance.is_recorded || !source->glance.header.run_id)
            continue;
        add_member(&families[map_intern(&runs, source->glance.header.run_id, (uint32_t)runs.count)], source);
        note_pointer(profile, source);
    }
    uint64_t named_runs = 0; /* that were after one name, such as trace.bin */
    for (struct family *family = families; family < families + runs.count; family++) {
        if (family->first_process)
            note_children(profile, family, sources->count == 1, may_give_command);
        else if (family->in_folder)
            note_orphans(profile, family);
        named_runs += family->in_folder && family->in_folder->glance.header.name_holder;
    }
    note_replaced_runs(profile, only_name_holder(sources));
    note_several_runs(profile, sources, named_runs);
}
