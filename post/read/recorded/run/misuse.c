/* What a trace says about its program's misuse of iflame.h. */
#include "post/read/recorded/run/run.h"

/* The bound, unless it is 0, stands between the two phrases. */
static const struct {
    const char *before;
    unsigned bound;
    const char *after, *remedy;
} misuses[TRACE_MISUSE_KINDS] = {
    [TRACE_MISUSE_NO_NAME] = {"null or empty names, shown as [unnamed] or ignored as a label's key", 0, "",
                              "Check what the program passes to iflame.h."},
    [TRACE_MISUSE_LONG_TEXT] = {"names or values that were cut to ", TRACE_LONGEST_TEXT, " bytes",
                                "Those that start alike are merged."},
    [TRACE_MISUSE_ZONE_NAMES] = {"zones gathered under [other], past the first ", TRACE_MOST_NAMES, " names",
                                 "Keep ids and counters out of the names."},
    [TRACE_MISUSE_MARK_NAMES] = {"marks named [other], past the first ", TRACE_MOST_NAMES, " names",
                                 "Keep ids and counters out of the names."},
    [TRACE_MISUSE_LABEL_KEYS] = {"label changes that were ignored, past the first ", TRACE_MOST_LABEL_KEYS,
                                 " keys", "Put what varies in the value."},
    [TRACE_MISUSE_LABEL_VALUES] = {"labels gathered under [other], past the first ", TRACE_MOST_LABEL_VALUES,
                                   " values of a key", "Label a kind of request, not each one."},
    [TRACE_MISUSE_LABEL_SETS] = {"label changes that put a value under [other], past ", TRACE_MOST_LABEL_SETS,
                                 " combinations or a quarter of the trace's budget",
                                 "Set fewer keys at once, or raise IFLAME_MAX_SIZE."},
    [TRACE_MISUSE_ZONE_NOT_BEGUN] =
        {"zone ends that were ignored, as their function had no zone open", 0, "",
         "End a zone in the function that began it; a wrapper needs --iflame-exclude."},
    [TRACE_MISUSE_ZONE_NOT_ENDED] =
        {"zones that were left open, and ended with the function or zone around them", 0, "",
         "Call iflame_zone_end on every way out, or use IFLAME_ZONE."},
    [TRACE_MISUSE_ZONE_DEPTH] = {"zones that were ignored, as ", TRACE_DEEPEST_ZONES, " frames were open",
                                 "Look for a loop that begins zones and does not end them."},
    [TRACE_MISUSE_LABEL_IGNORED] = {"label changes that could not be recorded", 0, "",
                                    "Raise IFLAME_MAX_SIZE, and set no label in a signal handler."},
    [TRACE_MISUSE_HEAP_NAMES] = {"uses of a heap's name past the first ", TRACE_MOST_HEAPS, " names",
                                 "Give one name to all pools of a kind."},
    [TRACE_MISUSE_TYPE_NAMES] = {"blocks whose type's name is past the first ", TRACE_MOST_TYPES, " names",
                                 "Keep ids and counters out of the names."},
    [TRACE_MISUSE_HEAP_IGNORED] = {"allocations that are left out, as their heap had no room", 0, "",
                                   "Raise IFLAME_MAX_SIZE."},
};

void warn_of_misuse(const struct trace_import *import)
{
    for (size_t i = 0; i < COUNT_OF(misuses); i++) {
        uint64_t count = import->trace.misuse.counts[i];
        if (count > 0 && misuses[i].before)
            profile_notice(import->profile, NOTICE_WARNING, "%s: %s%s%s: %s. %s", import->trace.path,
                           misuses[i].before, misuses[i].bound ? format_count(misuses[i].bound).text : "",
                           misuses[i].after, format_count(count).text, misuses[i].remedy);
    }
}
