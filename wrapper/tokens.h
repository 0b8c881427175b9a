/* Cuts preprocessed C or C++ into tokens, just well enough to tell code from literals and directives. */
#ifndef IFLAME_WRAPPER_TOKENS_H
#define IFLAME_WRAPPER_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

enum token_kind {
    TOKEN_END,
    TOKEN_SPACE,     /* one character of it */
    TOKEN_DIRECTIVE, /* a whole line, without its end */
    TOKEN_WORD,
    TOKEN_OTHER,
};

struct token {
    enum token_kind kind;
    const char *start;
    size_t length;
};

/* The first token of `source`, and the one that follows `token`. */
struct token first_token(const char *source);
struct token next_token(struct token token);

bool token_is(struct token token, const char *text);

bool is_word_character(char character);
size_t word_length(const char *text);

#endif
