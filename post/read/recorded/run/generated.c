/* Says what went wrong while the runtime collected the names of generated code. */
#include "post/read/recorded/naming/naming.h"

#include <stdlib.h>

/* A later property of the same key brings it up to date. */
static const char *last_value(const struct trace_file *trace, const char *key)
{
    const char *value = NULL;
    for (const struct property_entry *property = trace->properties.first; property;
         property = property->entry.next)
        if (strcmp(property->key, key) == 0)
            value = property->value;
    return value;
}

/* The value is a count, a space and the first line. */
static void report_malformed_lines(const struct trace_import *import, const char *value)
{
    char *line;
    unsigned long long count = strtoull(value, &line, 10);
    profile_notice(import->profile, NOTICE_WARNING,
                   "%s: skipped %llu malformed line%s of /tmp/perf-%u.map, %s \"%s\". A line must be "
                   "\"START SIZE NAME\", with both numbers in hexadecimal.",
                   import->trace.path, count, count == 1 ? "" : "s", import->trace.header.pid,
                   count == 1 ? "which is" : "of which the first is", line + (*line == ' '));
}

void report_generated_code(const struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    const char *value = last_value(trace, "jit-malformed");
    if (value)
        report_malformed_lines(import, value);
    if ((value = last_value(trace, "jit-refused")))
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: %s was not read, because it was not a regular file of the process's own user. "
                       "Remove it and run the program again.",
                       trace->path, value);
    if ((value = last_value(trace, "jit-damaged")))
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: %s is damaged or is no jitdump file, so some generated code has no name.",
                       trace->path, value);
    if (last_value(trace, "jit-overflow"))
        profile_notice(
            import->profile, NOTICE_WARNING,
            "%s: there was no room for the names of all generated code, so some may be missing, or be "
            "those of earlier code at the same address. Raise IFLAME_MAX_SIZE.",
            trace->path);
}
