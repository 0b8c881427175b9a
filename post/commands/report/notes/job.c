/* A job is one start of a parallel program, as by mpirun, and a rank is the number of one of its processes.
 * These warn where the ranks that were read do not make up one whole job. */
#include "post/commands/report/notes/notes.h"
#include "post/support/numbers.h"
#include "post/transform/starts.h"

#include <string.h>

enum { LISTED_RANKS_MAX = 8 };

void note_missing_ranks(struct profile *profile, const struct run *member, const struct map *present)
{
    size_t missing = member->rank_count - present->count;
    const char *list = NULL;
    for (uint32_t rank = 0, listed = 0; listed < least_number(missing, LISTED_RANKS_MAX); rank++) {
        if (map_has(present, rank))
            continue;
        list = arena_join(&profile->arena, list, ", ", arena_print(&profile->arena, "%u", rank));
        listed++;
    }
    if (missing)
        profile_notice(profile, NOTICE_WARNING, "%s: the figures lack %s of the job's %s ranks: %s%s",
                       member->input, format_count(missing).text, format_count(member->rank_count).text, list,
                       missing > LISTED_RANKS_MAX ? " and more" : "");
}

/* A job replaces the traces of an earlier one rank by rank, so a smaller job leaves some behind. */
void note_jobs(struct profile *profile)
{
    const struct run *ranked = profile->runs;
    while (ranked && !ranked->has_rank)
        ranked = ranked->next;
    if (!ranked)
        return;
    for (const struct run *run = profile->runs; run; run = run->next) {
        if (may_share_job(run, ranked))
            continue;
        profile_notice(profile, NOTICE_WARNING,
                       "the inputs are not all of one job: %s and %s differ, and are added up all the same. "
                       "Remove the traces of earlier runs, or give each job a folder with IFLAME_OUTPUT.",
                       ranked->input, run->input);
        return;
    }
    SCOPED(map_deinit) struct map present = {0};
    for (const struct run *run = profile->runs; run; run = run->next)
        if (run->rank < ranked->rank_count)
            map_add(&present, run->rank);
    note_missing_ranks(profile, ranked, &present);
}
