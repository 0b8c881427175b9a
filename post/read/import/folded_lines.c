#include "post/read/import/folded_lines.h"

#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <ctype.h>
#include <fnmatch.h>

enum { NAMES_FOR_EACH_ODD_ONE = 4 };

bool take_last_number(struct span *line, struct decimal *number)
{
    size_t start = line->length;
    while (start && !is_blank(line->text[start - 1]))
        start--;
    if (!start || !decimal_parse(line->text + start, span_end(*line), number))
        return false;
    line->length = start;
    take_trailing_blanks(line);
    return true;
}

static bool has_letter(const char *at, const char *end)
{
    while (at < end && !isalpha((unsigned char)*at) && isascii(*at))
        at++;
    return at < end;
}

static bool holds(const char *at, const char *end, const char *text)
{
    return memmem(at, (size_t)(end - at), text, strlen(text));
}

/* Returns the first of some characters that is outside brackets, or `end`. */
static char *find_outside(char *at, char *end, const char *characters, const char *opening,
                          const char *closing)
{
    for (size_t depth = 0; at < end && (depth || !strchr(characters, *at)); at++) {
        depth += strchr(opening, *at) != NULL;
        depth -= depth && strchr(closing, *at);
    }
    return at;
}

/* Whether it is one word with whatever brackets and qualifiers, as "f(int, char) const" or "run (a.py:3)". */
static bool is_symbol(char *name, char *end)
{
    bool is_address = name[0] == '0' && name[1] == 'x';
    if (!has_letter(name, end) || (!is_address && strchr("0123456789/\"'#-*+!%", *name)))
        return false;
    if (holds(name, end, "operator"))
        return true;
    if (strchr(":,=;", end[-1]) || holds(name, end, "=\""))
        return false;
    for (char *at = name; (at = find_outside(at, end, " \t,=|", "([{<", ")]}>")) < end;) {
        if (*at++ != ' ' || !(strchr("([&", *at) || skip_word(&at, "const") || skip_word(&at, "volatile")))
            return false;
    }
    return true;
}

#define TWO_DIGITS "[0-9][0-9]"
#define TIME_OF_DAY "[0-9]:" TWO_DIGITS ":" TWO_DIGITS

/* Whether what precedes the first ';' has a date, a time of day or a level, as a line of a log does. */
static bool is_log_entry(const char *text)
{
    static const char *const marks[] = {
        TWO_DIGITS TWO_DIGITS "[-/.]?([0-9])[0-9][-/.][0-9]*",
        "?([0-9])[0-9][-/.]?([0-9])[0-9][-/.]" TWO_DIGITS "?(" TWO_DIGITS ")?([] ]*)",
        "?(*[[ :])?([0-9])" TIME_OF_DAY "*",
        "@(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)?([]: ]*)",
    };
    char start[48] = {0};
    text += *text == '[';
    memcpy(start, text, strnlen(text, sizeof(start) - 1));
    start[strcspn(start, ";")] = '\0';
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (fnmatch(marks[i], start, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

/* Bazel's "//lib:core" is none. */
static bool is_code_comment(char *frame, char *end)
{
    return skip_word(&frame, "/*") ||
           (skip_word(&frame, "//") && (holds(frame, end, " ") || !holds(frame, end, ":")));
}

/* Frames may be any phrases where nothing but ';' parts them. Prose and source code have a blank after it,
 * and then it takes symbols to convince. */
static bool is_path(char *start, char *end)
{
    size_t count = 0, symbols = 0, spaced = 0;
    for (char *frame = start, *frame_end; frame < end; frame = frame_end + 1) {
        frame_end = find_outside(frame, end, ";", "([", ")]");
        char *name = skip_blanks(frame);
        if (name >= frame_end)
            continue;
        if (is_code_comment(name, frame_end) ||
            holds(name, find_outside(name, frame_end, "([{<", "", ""), " = "))
            return false;
        count++;
        symbols += is_symbol(name, frame_end);
        spaced += name > frame;
    }
    return count > 1 && (spaced < count - 1 || symbols == count) && !is_log_entry(start);
}

enum folded_kind folded_kind_of(struct span line)
{
    struct decimal value;
    if (!take_last_number(&line, &value))
        return FOLDED_NO_VALUE;
    char *start = skip_blanks(line.text), *end = span_end(line);
    if (start >= end)
        return FOLDED_OTHER_TEXT;
    if (is_path(start, end))
        return FOLDED_PATH;
    return is_symbol(start, end) ? FOLDED_NAME : FOLDED_OTHER_TEXT;
}

bool is_folded_comment(struct span line)
{
    return comment_of(line) && !(is_digit(skip_blanks(line.text)[1]) && folded_kind_of(line) == FOLDED_PATH);
}

/* Whether one space and the value are all that follows the name, which a table would align. */
static bool is_unaligned(struct span line)
{
    struct decimal value;
    take_last_number(&line, &value);
    return line.text[line.length] == ' ' && !is_blank(line.text[line.length + 1]);
}

struct survey {
    uint64_t line_count, counts[FOLDED_KIND_COUNT];
    struct map roots;        /* for the hash of each first frame, the index of the first line that has it */
    uint64_t repeated_roots; /* lines that start as an earlier one does */
    /* A table has a heading without a value, and as many ';' in each row. This is their number, or else 0. */
    size_t heading_separators;
    bool has_aligned_line;
};

static size_t count_separators(struct span line)
{
    size_t count = 0;
    for (size_t i = 0; i < line.length; i++)
        count += line.text[i] == ';';
    return count;
}

/* Statements that end in a comment or an assignment repeat too, and so do a log's dates and levels. */
static void note_root(struct survey *survey, struct span line, enum folded_kind kind)
{
    struct decimal value;
    char *root = skip_blanks(line.text), *root_end = strchr(root, ';');
    if (!root_end || root_end == root || !take_last_number(&line, &value))
        return;
    char *leaf = skip_blanks(strrchr(root, ';') + 1), *end = span_end(line);
    if (leaf >= end || end[-1] == '=' || is_code_comment(leaf, end) ||
        (kind != FOLDED_PATH && is_log_entry(root)))
        return;
    uint32_t index = (uint32_t)survey->line_count;
    survey->repeated_roots +=
        map_intern(&survey->roots, hash_bytes(root, (size_t)(root_end - root), 0), index) != index;
}

static struct survey survey_lines(const struct preview *preview)
{
    struct survey survey = {0};
    for (size_t i = 0; i < preview->count; i++) {
        struct span line = preview->lines[i];
        if (is_folded_comment(line))
            continue;
        enum folded_kind kind = folded_kind_of(line);
        survey.counts[kind]++;
        survey.has_aligned_line |= kind != FOLDED_NO_VALUE && !is_unaligned(line);
        if (!survey.line_count && kind == FOLDED_NO_VALUE)
            survey.heading_separators = count_separators(line);
        else if (count_separators(line) != survey.heading_separators)
            survey.heading_separators = 0;
        note_root(&survey, line, kind);
        survey.line_count++;
    }
    map_deinit(&survey.roots);
    return survey;
}

/* Stacks share their first frames, whatever those are called. Where they do not, their names have to
 * convince, and without any path there is so little to go by that every line has to look the part. */
static bool are_stacks(const struct survey *survey)
{
    const uint64_t *counts = survey->counts;
    uint64_t good = counts[FOLDED_PATH] + counts[FOLDED_NAME], odd = counts[FOLDED_OTHER_TEXT];
    if (2 * survey->repeated_roots >= survey->line_count)
        return true;
    if (counts[FOLDED_PATH])
        return good >= odd && !(survey->heading_separators && good > 1);
    return !counts[FOLDED_NO_VALUE] && !survey->has_aligned_line && good >= NAMES_FOR_EACH_ODD_ONE * odd;
}

struct folded_counts count_folded_lines(const struct preview *preview)
{
    struct survey survey = survey_lines(preview);
    uint64_t with_values = survey.line_count - survey.counts[FOLDED_NO_VALUE];
    return (struct folded_counts){
        .with_values = with_values,
        .stacks = are_stacks(&survey) ? with_values : 0,
        .paths = greatest_number(survey.counts[FOLDED_PATH], survey.repeated_roots),
    };
}
