#include "post/read/import/scan.h"

const char *span_copy(struct arena *arena, struct span span)
{
    return arena_print(arena, "%.*s", (int)span.length, span.text);
}

bool skip_word(char **text, const char *word)
{
    bool matches = **text == *word && strncmp(*text, word, strlen(word)) == 0;
    *text += matches ? strlen(word) : 0;
    return matches;
}

bool take_number(char **text, uint64_t *number)
{
    char *at = *text;
    uint64_t value = 0;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, *at - '0', &value))
            return false;
    if (at == *text)
        return false;
    *text = at;
    *number = value;
    return true;
}

bool take_ending(struct span *span, const char *ending)
{
    size_t length = strlen(ending);
    bool matches = span->length >= length && memcmp(span_end(*span) - length, ending, length) == 0;
    span->length -= matches ? length : 0;
    return matches;
}

void take_trailing_blanks(struct span *span)
{
    while (span->length && is_blank(span_end(*span)[-1]))
        span->length--;
}

char *find_opening_bracket(struct span span)
{
    if (!take_ending(&span, ")"))
        return NULL;
    size_t depth = 1;
    while (depth && span.length) {
        char character = span.text[--span.length];
        depth += character == ')';
        depth -= character == '(';
    }
    return depth ? NULL : span_end(span);
}
