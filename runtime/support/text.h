/* Strings without libc, for the reasons in kernel.h. All safe in a signal handler. */
#ifndef IFLAME_RUNTIME_SUPPORT_TEXT_H
#define IFLAME_RUNTIME_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

size_t iflame_length(const char *string);
bool iflame_equal(const char *one, const char *other);
bool iflame_same_bytes(const void *one, const void *other, size_t size);
void iflame_copy(void *to, const void *from, size_t size);
/* What follows `prefix` in `string`, or NULL if it starts otherwise. */
const char *iflame_after(const char *string, const char *prefix);
/* The last part of a path. */
const char *iflame_base_name(const char *path);
/* Reads a decimal number and returns what follows it, or NULL if there is none or it overflows. */
const char *iflame_parse_number(const char *string, uint64_t *number);
/* A variable's value, or NULL if it is unset or empty. getenv does not work yet when a runtime starts. */
const char *iflame_variable(char **environment, const char *name);

/* Builds a string in the caller's buffer. It always ends in a zero byte. */
struct text {
    char *start;
    size_t length, size;
    bool overflowed;
};

struct text iflame_text(char *buffer, size_t size);
#define TEXT_IN(array) iflame_text(array, sizeof(array))
void iflame_append(struct text *text, const char *string);
void iflame_append_bytes(struct text *text, const char *bytes, size_t size);
void iflame_append_number(struct text *text, uint64_t number);
void iflame_append_hexadecimal(struct text *text, uint64_t number);

#endif
