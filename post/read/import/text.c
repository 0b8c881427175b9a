#include "post/read/import/text.h"

#include "post/read/foreign.h"
#include "post/read/import/folded_lines.h"
#include "post/read/import/perf_header.h"
#include "post/read/import/perf_survey.h"
#include "post/support/numbers.h"

/* A profile may have other lines among its own, but one in this many must be good. */
enum { LINES_FOR_EACH_GOOD_ONE = 3 };

/* Other tools' texts say what they are within this many lines. */
enum { TELLING_LINES = 40 };

/* What the first lines show. */
struct evidence {
    uint64_t line_count; /* without comments */
    struct folded_counts folded;
};

static struct evidence gather_evidence(const struct preview *preview)
{
    struct evidence evidence = {.folded = count_folded_lines(preview)};
    for (size_t i = 0; i < preview->count; i++)
        evidence.line_count += !comment_of(preview->lines[i]);
    return evidence;
}

/* perf wins a tie with folded stacks, since the head of a sample can look like a stack. */
static const struct text_format *choose_format(const struct preview *preview, const struct evidence *evidence)
{
    if (is_hprof_text(preview))
        return &hprof_format;
    uint64_t perf = count_perf_lines(preview), most = greatest_number(perf, evidence->folded.stacks);
    if (!most || most * LINES_FOR_EACH_GOOD_ONE < evidence->line_count)
        return NULL;
    return perf == most ? &perf_script_format : &folded_format;
}

/* Stacks with odd names look like any other text that has numbers in it. The user can vouch for them by
 * asking for their event. */
static bool may_be_folded(const struct evidence *evidence)
{
    uint64_t numbered = evidence->folded.with_values;
    return numbered && numbered * LINES_FOR_EACH_GOOD_ONE >= evidence->line_count;
}

static const struct foreign_format *identify(const struct preview *preview)
{
    const struct foreign_format *format = NULL;
    for (size_t i = 0; !format && i < TELLING_LINES && i < preview->count; i++)
        format = foreign_text_format(skip_blanks(preview->lines[i].text));
    if (!format && preview->count && folded_kind_of(preview->lines[0]) == FOLDED_NO_VALUE)
        return foreign_text_family(skip_blanks(preview->lines[0].text));
    return format;
}

/* Another tool's mark outweighs the user's word, and lines that merely have a name and a number. It does not
 * outweigh stacks, among which a stray message is only a bad line. */
static const struct text_format *decide_format(const char *event, const struct preview *preview,
                                               const struct evidence *evidence)
{
    const struct text_format *format = choose_format(preview, evidence);
    if (format && format != &folded_format)
        return format;
    if (format && evidence->folded.paths * LINES_FOR_EACH_GOOD_ONE >= evidence->folded.with_values)
        return format;
    bool is_vouched_for = event && strcmp(event, FOLDED_UNIT) == 0 && may_be_folded(evidence);
    return (format || is_vouched_for) && !identify(preview) ? &folded_format : NULL;
}

/* A limit or a broken stream says more than that no format fits. */
static bool refuse(struct lines *lines, const struct evidence *evidence, struct error *error)
{
    const struct foreign_format *foreign = identify(&lines->preview);
    bool has_data = false;
    for (struct span line; !has_data && lines_take(lines, &line);)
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
    SCOPED(importer_deinit) struct importer importer;
    importer_init(&importer, &reader->options, profile, lines->input->path, format->name);
    bool succeeded = format->read(&importer, lines, error);
    if (succeeded)
        lines_note_rejects(lines, profile, format->expected);
    importer.run->input_size = lines->input->file_bytes_read;
    return succeeded;
}

static bool read_text(struct reader *reader, struct input *input, struct profile *profile,
                      struct error *error)
{
    SCOPED(lines_deinit) struct lines lines;
    lines_init(&lines, input);
    hide_perf_command_lines(&lines, PREVIEW_SIZE);
    lines_make_preview(&lines);
    const struct evidence evidence = gather_evidence(&lines.preview);
    const struct text_format *format = decide_format(reader->options.event, &lines.preview, &evidence);
    bool succeeded =
        format ? read_as(format, reader, &lines, profile, error) : refuse(&lines, &evidence, error);
    if (lines.failure.cause)
        succeeded = fail(error, lines.failure.remedy, "%s", lines.failure.cause);
    return succeeded;
}

const struct format text_format = {.recognizes = looks_like_text, .read = read_text};
