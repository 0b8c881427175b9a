#include "wrapper/support/quoting.h"

#include <ctype.h>
#include <string.h>

enum { NESTING_LIMIT = 64 };

/* Takes the quotes and backslashes off the word at `*cursor`, in place, and moves past it. */
static const char *take_word(char **cursor)
{
    char *word = *cursor;
    char *from = word;
    char *to = word;
    for (char quote = 0; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = 0;
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *cursor = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

struct words split_quoted(const char *text)
{
    struct words words = {0};
    for (char *cursor = format("%s", text ? text : ""); *cursor;) {
        if (isspace((unsigned char)*cursor))
            cursor++;
        else
            add(&words, take_word(&cursor));
    }
    return words;
}

const char *join_quoted(const char *const *words)
{
    char *line;
    size_t size;
    FILE *out = open_memstream(&line, &size);
    if (!out)
        fail("out of memory");
    for (; words && *words; words++) {
        for (const char *at = *words; *at; at++) {
            bool is_plain = isalnum((unsigned char)*at) || (*at & 0x80) || strchr("%+,-./:=@_", *at);
            if (*at == '\n')
                fputs("'\n'", out);
            else
                fprintf(out, "%s%c", is_plain ? "" : "\\", *at);
        }
        fprintf(out, "%s%s", **words ? "" : "''", words[1] ? " " : "");
    }
    finish_file(out, "a command line");
    return line;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by NESTING_LIMIT */
static void expand_into(struct words *result, const char *const *words, int depth)
{
    for (; words && *words; words++) {
        const char *content = **words == '@' ? read_file(*words + 1) : NULL;
        if (!content)
            add(result, *words);
        else if (depth == NESTING_LIMIT)
            fail("the response file %s includes itself", *words + 1);
        else
            expand_into(result, split_quoted(content).items, depth + 1);
    }
}

struct words expand_response_files(const char *const *words)
{
    struct words result = {0};
    expand_into(&result, words, 0);
    return result;
}
