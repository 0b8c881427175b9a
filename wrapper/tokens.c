#include "wrapper/tokens.h"

#include <ctype.h>
#include <string.h>

#include "wrapper/text.h"

bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' || (character & 0x80);
}

size_t word_length(const char *text)
{
    size_t length = 0;
    /* The preprocessor spells letters outside ASCII as universal character names. */
    while (is_word_character(text[length]) ||
           (text[length] == '\\' && tolower((unsigned char)text[length + 1]) == 'u'))
        length++;
    return length;
}

bool token_is(struct token token, const char *text)
{
    return strlen(text) == token.length && memcmp(token.start, text, token.length) == 0;
}

static const char *past(const char *text, const char *closing)
{
    const char *found = strstr(text, closing);
    return found ? found + strlen(closing) : text + strlen(text);
}

static const char *end_of_quoted(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at == *start ? at + 1 : at;
}

static const char *end_of_number(const char *at)
{
    while (is_word_character(*at) || *at == '.' || (*at == '\'' && is_word_character(at[1])))
        at++;
    return at;
}

static const char *end_of_other(const char *start)
{
    if (*start == '"' || *start == '\'')
        return end_of_quoted(start);
    if (starts_with(start, "/*"))
        return past(start + 2, "*/");
    if (starts_with(start, "//"))
        return strchrnul(start, '\n');
    if (isdigit((unsigned char)*start))
        return end_of_number(start);
    return start + (starts_with(start, "::") ? 2 : 1);
}

static struct token token_at(const char *start, bool starts_line)
{
    if (!*start)
        return (struct token){TOKEN_END, start, 0};
    if (isspace((unsigned char)*start))
        return (struct token){TOKEN_SPACE, start, 1};
    if (*start == '#' && starts_line)
        return (struct token){TOKEN_DIRECTIVE, start, strcspn(start, "\n")};
    struct token word = {TOKEN_WORD, start, isdigit((unsigned char)*start) ? 0 : word_length(start)};
    if (!word.length)
        return (struct token){TOKEN_OTHER, start, (size_t)(end_of_other(start) - start)};
    if (start[word.length] != '"' || !is_one_of(copy(start, word.length), LIST("R", "LR", "uR", "UR", "u8R")))
        return word;
    const char *delimiter = start + word.length + 1;
    const char *end = past(delimiter, format(")%.*s\"", (int)strcspn(delimiter, "("), delimiter));
    return (struct token){TOKEN_OTHER, start, (size_t)(end - start)};
}

struct token first_token(const char *source)
{
    return token_at(source, true);
}

struct token next_token(struct token token)
{
    return token_at(token.start + token.length, *token.start == '\n');
}
