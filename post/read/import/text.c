#include "post/read/import/text.h"

#include <stdlib.h>

/* Prose has a line that ends in a number now and then, so one line in this many must be good. */
enum { LINES_FOR_EACH_GOOD_ONE = 3 };

/* Among equals the first wins. The head of a sample can look like a folded stack. */
static const struct text_format *const formats[] = {&hprof_format, &perf_script_format, &folded_format};

static const struct text_format *choose_format(struct lines *lines)
{
    uint64_t votes[COUNT_OF(formats)] = {0};
    uint64_t line_count = 0;
    char *preview = lines_preview(lines, PREVIEW_SIZE), *rest = preview;
    for (struct line line; preview_take(&rest, &line);) {
        if (comment_of(line))
            continue;
        line_count++;
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            votes[i] += formats[i]->vouches(line);
    }
    free(preview);
    size_t best = 0;
    for (size_t i = 1; i < COUNT_OF(formats); i++)
        best = votes[i] > votes[best] ? i : best;
    return votes[best] && votes[best] * LINES_FOR_EACH_GOOD_ONE >= line_count ? formats[best] : NULL;
}

/* bpftrace ends each stack with "]: 12", which would pass for a folded one. */
static bool is_from_bpftrace(struct lines *lines)
{
    bool opens_stack = false;
    char *preview = lines_preview(lines, PREVIEW_SIZE), *rest = preview;
    for (struct line line; !opens_stack && preview_take(&rest, &line);)
        opens_stack = *line.text == '@' && strchr(line.text, '[') && strchr("[,", line.text[line.length - 1]);
    free(preview);
    return opens_stack;
}

/* A limit or a broken stream says more than that no format fits. */
static bool refuse(struct lines *lines, struct error *error)
{
    struct line line;
    bool has_data = false;
    while (!has_data && lines_take(lines, &line))
        has_data = !comment_of(line);
    if (has_data || lines->bad_count)
        return refuse_unknown_format(lines->input, error);
    return fail(error, "Check that the profiler took any samples.",
                "%s: the file holds only blank lines and comments", lines->input->path);
}

static bool read_as(const struct text_format *format, struct reader *reader, struct lines *lines,
                    struct profile *profile, struct error *error)
{
    struct importer importer;
    importer_init(&importer, reader, lines->input, profile, format->name);
    bool succeeded = format->read(&importer, lines, error);
    if (succeeded)
        lines_note_rejects(lines, profile, format->expected);
    importer_deinit(&importer);
    return succeeded;
}

static bool read_text(struct reader *reader, struct input *input, struct profile *profile,
                      struct error *error)
{
    struct lines lines;
    lines_init(&lines, input);
    const struct text_format *format = choose_format(&lines);
    bool succeeded;
    if (is_from_bpftrace(&lines))
        succeeded = fail(error, "Fold them first, as with stackcollapse-bpftrace.pl.",
                         "%s: these are bpftrace's stacks, with a line for each frame", input->path);
    else
        succeeded = format ? read_as(format, reader, &lines, profile, error) : refuse(&lines, error);
    if (lines.failure.cause)
        succeeded = fail(error, lines.failure.remedy, "%s", lines.failure.cause);
    lines_deinit(&lines);
    return succeeded;
}

const struct format text_format = {.recognizes = looks_like_text, .read = read_text};
