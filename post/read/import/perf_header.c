#include "post/read/import/perf_header.h"

#include <ctype.h>

/* Linux allows a command no more than this for its arguments. */
enum { COMMAND_LINE_MAX = 6 << 20 };

/* Editors change blanks, and add no-break spaces and byte-order marks, so `start` is written without any. */
static bool has_start(struct span line, const char *start)
{
    for (size_t i = 0; *start && i < line.length; i++)
        if (!is_blank(line.text[i]) && isascii(line.text[i]) && line.text[i] != *start++)
            return false;
    return !*start;
}

static bool starts_command_line(struct span line)
{
    return has_start(line, "#cmdline:");
}

static bool is_later_header_line(struct span line)
{
    static const char *const starts[] = {
        "#CPU_TOPOLOGY", "#NUMA_TOPOLOGY", "#MEM_TOPOLOGY",    "#CACHEinfo", "#sibling",
        "#pmumappings:", "#timeof",        "#sampleduration:", "#========",  "#missingfeatures:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (has_start(line, starts[i]))
            return true;
    return false;
}

/* perf's next line names an event. Other comments do not end the command line, since a shell script has its
 * own. Without that line the header was edited, and what looks like arguments may be samples: up to another
 * line of the header they become bad lines, and if there is none they are read. */
static void hide_rest(struct lines *lines, size_t start)
{
    size_t end = SIZE_MAX;
    struct span line;
    for (size_t at = start, next = start; at - start < COMMAND_LINE_MAX && lines_peek(lines, &next, &line);
         at = next) {
        if (has_start(line, "#event:")) {
            lines_hide(lines, start, at, HIDE_AS_BLANK);
            return;
        }
        if (starts_command_line(line) || has_start(line, "#capturedon"))
            break;
        if (end == SIZE_MAX && is_later_header_line(line))
            end = at;
    }
    lines->may_hold_secrets = true;
    if (end != SIZE_MAX)
        lines_hide(lines, start, end, HIDE_AS_BAD);
}

void hide_perf_command_lines(struct lines *lines, size_t size)
{
    struct span line;
    for (size_t offset = 0; offset < size && lines_peek(lines, &offset, &line);)
        if (starts_command_line(line))
            hide_rest(lines, offset);
}

void hide_perf_command_line_after(struct lines *lines, struct span line)
{
    if (starts_command_line(line))
        hide_rest(lines, 0);
}
