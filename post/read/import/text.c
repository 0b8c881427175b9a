#include "post/read/import/text.h"

#include "post/read/foreign.h"
#include "post/read/import/folded_lines.h"
#include "post/read/import/perf_header.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* A profile may have other lines among its own, but one in this many must be good. */
enum { LINES_FOR_EACH_GOOD_ONE = 3 };

/* Other tools' texts say what they are within this many lines. */
enum { TELLING_LINES = 40 };

/* What the first lines show. */
struct evidence {
    uint64_t line_count;
    struct folded_counts folded;
};

static uint64_t count_lines(char *preview)
{
    uint64_t count = 0;
    for (struct line line; preview_take(&preview, &line);)
        count += !comment_of(line);
    return count;
}

static uint64_t count_in_preview(struct lines *lines, uint64_t (*count)(char *preview))
{
    char *preview = lines_preview(lines, PREVIEW_SIZE);
    uint64_t result = count(preview);
    free(preview);
    return result;
}

static struct evidence gather_evidence(struct lines *lines)
{
    char *preview = lines_preview(lines, PREVIEW_SIZE);
    struct folded_counts folded = count_folded_lines(preview);
    free(preview);
    return (struct evidence){count_in_preview(lines, count_lines), folded};
}

/* Among equals the first wins, and folded stacks come last: the head of a sample can look like one. */
static const struct text_format *choose_format(struct lines *lines, const struct evidence *evidence)
{
    static const struct text_format *const formats[] = {&hprof_format, &perf_script_format};
    const struct text_format *best = NULL;
    uint64_t most = 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        uint64_t good = count_in_preview(lines, formats[i]->count_good_lines);
        best = good > most ? formats[i] : best;
        most = greatest_number(good, most);
    }
    best = evidence->folded.stacks > most ? &folded_format : best;
    most = greatest_number(evidence->folded.stacks, most);
    return most * LINES_FOR_EACH_GOOD_ONE >= evidence->line_count ? best : NULL;
}

/* Stacks with odd names look like any other text that has numbers in it. The user can vouch for them by
 * asking for their event. */
static bool may_be_folded(const struct evidence *evidence)
{
    uint64_t numbered = evidence->folded.with_values;
    return numbered && numbered * LINES_FOR_EACH_GOOD_ONE >= evidence->line_count;
}

static const struct foreign_format *identify(struct lines *lines)
{
    const struct foreign_format *format = NULL, *family = NULL;
    char *preview = lines_preview(lines, PREVIEW_SIZE), *rest = preview;
    struct line line;
    for (int i = 0; !format && i < TELLING_LINES && preview_take(&rest, &line); i++) {
        format = foreign_text_format(skip_blanks(line.text));
        if (i == 0 && folded_kind_of(line) == FOLDED_NO_VALUE)
            family = foreign_text_family(skip_blanks(line.text));
    }
    free(preview);
    return format ? format : family;
}

/* Another tool's mark outweighs the user's word, and lines that merely have a name and a number. It does not
 * outweigh stacks, among which a stray message is only a bad line. */
static const struct text_format *decide_format(const struct reader *reader, struct lines *lines,
                                               const struct evidence *evidence)
{
    const struct text_format *format = choose_format(lines, evidence);
    if (format && format != &folded_format)
        return format;
    if (format && evidence->folded.paths * LINES_FOR_EACH_GOOD_ONE >= evidence->folded.with_values)
        return format;
    const char *event = reader->options.event;
    bool is_vouched_for = event && strcmp(event, FOLDED_UNIT) == 0 && may_be_folded(evidence);
    return (format || is_vouched_for) && !identify(lines) ? &folded_format : NULL;
}

/* A limit or a broken stream says more than that no format fits. */
static bool refuse(struct lines *lines, const struct evidence *evidence, struct error *error)
{
    const struct foreign_format *foreign = identify(lines);
    bool has_data = false;
    for (struct line line; !has_data && lines_take(lines, &line);)
        has_data = !comment_of(line);
    if (!foreign && may_be_folded(evidence))
        return fail(
            error,
            "Folded stacks look like 'main;parse;read 12'. If these are such, add '--event " FOLDED_UNIT "'.",
            "%s: this is not an iflame trace, nor a profile in a known format: lines end in numbers, "
            "but do not start with stacks",
            lines->input->path);
    if (foreign || has_data || lines->bad_count)
        return refuse_foreign(lines->input, foreign, error);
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
    hide_perf_command_lines(&lines, PREVIEW_SIZE);
    const struct evidence evidence = gather_evidence(&lines);
    const struct text_format *format = decide_format(reader, &lines, &evidence);
    bool succeeded =
        format ? read_as(format, reader, &lines, profile, error) : refuse(&lines, &evidence, error);
    if (lines.failure.cause)
        succeeded = fail(error, lines.failure.remedy, "%s", lines.failure.cause);
    lines_deinit(&lines);
    return succeeded;
}

const struct format text_format = {.recognizes = looks_like_text, .read = read_text};
