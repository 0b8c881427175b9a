/* Tells the user the likely reason why there is nothing to show. */

#include "post/commands/report/notes/notes.h"

static const char *why_no_calls(const struct run *run)
{
    if (run->history.is_range)
        return "No sample or wait fell in the range. Widen it.";
    if (run->since)
        return "Nothing was recorded after the snapshot. Name an earlier one.";
    if (run->sampling.without_hooks)
        return run->sampling.hz
                   ? "A build without hooks has only samples, and this run was too short for one. Run it for "
                     "longer, or raise IFLAME_SAMPLE."
                   : "A build without hooks has only samples. Run it again without IFLAME_SAMPLE=off.";
    if (run->lost_calls)
        return "The program made calls, but had no room to record them. Check the free disk space, the file "
               "size limit and IFLAME_MAX_SIZE, and run it again.";
    if (run->paused_ns || run->is_paused)
        return "Recording was paused. Call iflame_resume(), run 'iflame-ctl resume', or unset IFLAME_START.";
    if (run->threads_left_out)
        return "No thread that made calls was selected. Check IFLAME_THREADS against the threads' names.";
    if (run->ending == RUN_STILL_RUNNING)
        return "The program is still running, and has not called an instrumented function yet. Try again "
               "later.";
    if (run->forked)
        return "This is a forked child that called no instrumented function. Report on its parent's trace.";
    return "Probably no instrumented code ran. Compile the sources with iflame-cc or iflame-c++ as well as "
           "linking with it, after removing old object files, and check that no --iflame-exclude option "
           "covers everything.";
}

bool explain_empty_tree(struct profile *profile, const struct thread_choice *choice, bool may_be_empty,
                        struct error *error)
{
    const struct run *run = profile->runs;
    if (!check_thread_choice(profile, choice, error))
        return false;
    if (run->is_imported && !may_be_empty)
        return fail(error, "Check that the profiler took any samples.",
                    "%s: the profile has no stack with a value", run->input);
    const char *cause =
        arena_print(&profile->arena, "%s no %s",
                    profile->run_count > 1 ? "this and the other traces have" : "the trace has",
                    run->history.is_range         ? "time in the range"
                    : run->sampling.without_hooks ? "samples"
                                                  : "calls");
    if (!may_be_empty)
        return fail(error, why_no_calls(run), "%s: %s", run->input, cause);
    profile_notice(profile, NOTICE_WARNING, "%s: %s. %s", run->input, cause, why_no_calls(run));
    return true;
}
