#include "post/read/import/folded_lines.h"

#include "post/read/import/text.h"

#include <ctype.h>

enum { NAMES_FOR_EACH_ODD_ONE = 4 };

bool take_last_number(struct line *line, struct decimal *number)
{
    size_t start = line->length;
    while (start && !is_blank(line->text[start - 1]))
        start--;
    if (!start || !decimal_parse(line->text + start, line->text + line->length, number))
        return false;
    for (line->length = start; line->length && is_blank(line->text[line->length - 1]);)
        line->length--;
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

/* Whether it starts with a date or a time of day, as a line of a log does. */
static bool is_stamped(char *at)
{
    uint64_t number;
    skip_word(&at, "[");
    if (!take_number(&at, &number) || !*at || !strchr("-:/.", *at))
        return false;
    const char separator[] = {*at++, '\0'};
    return take_number(&at, &number) && skip_word(&at, separator) && is_digit(*at);
}

static bool is_code(char *frame, char *end)
{
    return skip_word(&frame, "//") || skip_word(&frame, "/*") ||
           holds(frame, find_outside(frame, end, "([{<", "", ""), " = ");
}

/* Frames may be any phrases where nothing but ';' parts them. Prose and source code have a blank after it,
 * and then it takes symbols to convince. */
static bool is_path(char *start, char *end)
{
    size_t count = 0, named = 0, symbols = 0, spaced = 0;
    for (char *frame = start, *frame_end; frame < end; frame = frame_end + 1) {
        frame_end = find_outside(frame, end, ";", "([", ")]");
        char *name = skip_blanks(frame);
        if (name >= frame_end)
            continue;
        if (is_code(name, frame_end))
            return false;
        count++;
        named += has_letter(name, frame_end);
        symbols += is_symbol(name, frame_end);
        spaced += name > frame;
    }
    return count > 1 && 2 * named >= count && !is_stamped(start) && (spaced < count - 1 || symbols == count);
}

enum folded_kind folded_kind_of(struct line line)
{
    struct decimal value;
    if (!take_last_number(&line, &value))
        return FOLDED_NO_VALUE;
    char *start = skip_blanks(line.text), *end = line.text + line.length;
    if (start >= end)
        return FOLDED_OTHER_TEXT;
    if (is_path(start, end))
        return FOLDED_PATH;
    return is_symbol(start, end) ? FOLDED_NAME : FOLDED_OTHER_TEXT;
}

bool is_folded_comment(struct line line)
{
    return comment_of(line) && !(is_digit(skip_blanks(line.text)[1]) && folded_kind_of(line) == FOLDED_PATH);
}

/* Whether one space and the value are all that follows the name, which a table would align. */
static bool is_unaligned(struct line line)
{
    struct decimal value;
    take_last_number(&line, &value);
    return !is_blank(*line.text) && line.text[line.length] == ' ' && !is_blank(line.text[line.length + 1]);
}

/* Without any path there is little to go by, so every line has to look the part. */
uint64_t count_folded_lines(char *preview)
{
    uint64_t counts[FOLDED_KIND_COUNT] = {0};
    bool is_flat_profile = true;
    for (struct line line; preview_take(&preview, &line);) {
        if (is_folded_comment(line))
            continue;
        enum folded_kind kind = folded_kind_of(line);
        counts[kind]++;
        is_flat_profile &= kind != FOLDED_NO_VALUE && is_unaligned(line);
    }
    uint64_t good = counts[FOLDED_PATH] + counts[FOLDED_NAME], odd = counts[FOLDED_OTHER_TEXT];
    bool convinces =
        counts[FOLDED_PATH] ? good >= odd : is_flat_profile && good >= NAMES_FOR_EACH_ODD_ONE * odd;
    return convinces ? good + odd : 0;
}

uint64_t count_lines_with_values(char *preview)
{
    uint64_t count = 0;
    for (struct line line; preview_take(&preview, &line);)
        count += !is_folded_comment(line) && folded_kind_of(line) != FOLDED_NO_VALUE;
    return count;
}
