#include "wrapper/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>

static void *must_have(void *memory)
{
    if (!memory)
        fail("out of memory");
    return memory;
}

void add(struct words *list, const char *word)
{
    bool is_power_of_two = (list->count & (list->count - 1)) == 0;
    if (is_power_of_two)
        list->items = must_have(reallocarray(list->items, 2 * list->count + 2, sizeof *list->items));
    list->items[list->count++] = word;
    list->items[list->count] = NULL;
}

void add_each(struct words *list, const char *const *words)
{
    for (; words && *words; words++)
        add(list, *words);
}

void add_once(struct words *list, const char *word)
{
    if (!is_one_of(word, list->items))
        add(list, word);
}

struct words split(const char *text, const char *separators)
{
    struct words parts = {0};
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        add(&parts, copy(text, length));
        text += length;
    }
    return parts;
}

bool equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static bool matches_any(const char *text, const char *const *list, bool match(const char *, const char *))
{
    for (; list && *list; list++)
        if (match(text, *list))
            return true;
    return false;
}

bool is_one_of(const char *word, const char *const *choices)
{
    return matches_any(word, choices, equal);
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
    return matches_any(text, prefixes, starts_with);
}

bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && equal(text + strlen(text) - strlen(suffix), suffix);
}

const char *after(const char *text, const char *prefix)
{
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' || (character & 0x80);
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text;
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}

char *copy(const char *start, size_t length)
{
    return must_have(strndup(start, length));
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *content;
    size_t size;
    FILE *memory = must_have(open_memstream(&content, &size));
    char block[1 << 16];
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, length, memory);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    finish_file(memory, path);
    errno = error;
    return error ? NULL : content;
}

char *read_or_fail(const char *path)
{
    char *content = read_file(path);
    if (!content)
        fail("cannot read %s: %s", path, strerror(errno));
    return content;
}

FILE *create_file(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        fail("cannot create %s: %s", path, strerror(errno));
    return file;
}

void finish_file(FILE *file, const char *path)
{
    bool damaged = ferror(file);
    if (fclose(file) != 0 || damaged)
        fail("cannot write %s: %s", path, strerror(errno));
}

void write_file(const char *path, const char *content)
{
    FILE *file = create_file(path);
    fputs(content, file);
    finish_file(file, path);
}

void say(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
