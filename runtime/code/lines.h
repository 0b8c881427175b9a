/* Reads text files line by line, through one buffer. Needs the process lock. */
#ifndef IFLAME_RUNTIME_CODE_LINES_H
#define IFLAME_RUNTIME_CODE_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Fill in the first two fields. Only one of these may be in use at a time. */
struct lines {
    int descriptor;
    uint64_t offset;       /* of the next line */
    bool takes_unfinished; /* a last line without its end counts too */
    size_t at, filled;
};

/* The next line, without its end and the blanks before that, or NULL. "\r\n" ends one and then an empty one.
 * One that is very long is cut short. */
const char *iflame_next_line(struct lines *lines);

/* Reads a number, with or without "0x", after any blanks. Returns what follows it, or NULL if there is
 * none, it overflows, or `text` is NULL. */
const char *iflame_parse_hexadecimal(const char *text, uint64_t *number);

const char *iflame_skip_blanks(const char *text);

/* A line of /proc/self/maps. */
struct mapping {
    uint64_t start, end, offset, inode;
    bool readable;
    const char *path; /* "" for none; valid until the next line is read */
};

bool iflame_next_mapping(struct lines *lines, struct mapping *mapping);

#endif
