/* Strings, lists of strings and whole files.
 *
 * The wrapper lives for one command, so nothing is freed, and whatever cannot go on calls fail(). */
#ifndef IFLAME_WRAPPER_SUPPORT_TEXT_H
#define IFLAME_WRAPPER_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* A list that grows. Once it has an item, a null follows the last one. */
struct words {
    const char **items;
    size_t count;
};

#define FOR_EACH(word, list)                                                                                 \
    for (const char **word##_at = (list).items, *(word); word##_at && ((word) = *word##_at); word##_at++)

/* A null-ended array, for the functions below that take several strings. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

void add(struct words *list, const char *word);
void add_each(struct words *list, const char *const *words); /* `words` may be null */
void add_once(struct words *list, const char *word);
struct words split(const char *text, const char *separators); /* leaves out empty parts; `text` may be null */

bool equal(const char *left, const char *right);
bool is_one_of(const char *word, const char *const *choices); /* `choices` may be null */
bool starts_with(const char *text, const char *prefix);
bool starts_with_any(const char *text, const char *const *prefixes);
bool ends_with(const char *text, const char *suffix);
const char *after(const char *text, const char *prefix); /* the rest, or null without that prefix */
bool is_word_character(char character);                  /* of a name in C or C++ */

PRINTF_LIKE char *format(const char *pattern, ...) __attribute__((returns_nonnull));
char *copy(const char *start, size_t length) __attribute__((returns_nonnull));

char *read_file(const char *path); /* null, with errno set, if it cannot be opened */
char *read_or_fail(const char *path);
FILE *create_file(const char *path);
void finish_file(FILE *file, const char *path);
void write_file(const char *path, const char *content);

/* Both print a line that starts with the command's name. fail() exits with 1, as compilers do. */
PRINTF_LIKE void say(const char *pattern, ...);
#define fail(...) (say("error: " __VA_ARGS__), exit(EXIT_FAILURE))

#endif
