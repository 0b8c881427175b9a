/* A file or pipe, copied into memory as far as its format asks. It is never mapped, because another
 * process may be changing it or may cut it short. */
#ifndef IFLAME_POST_READ_INPUT_H
#define IFLAME_POST_READ_INPUT_H

#include "post/support/cursor.h"
#include "post/support/error.h"

struct input {
    const char *path; /* the caller's */
    int descriptor;
    bool is_regular;
    bool was_locked; /* before the first byte was read */
    bool has_ended;
    uint64_t file_bytes_read; /* before unpacking */
    struct gunzip *gunzip;    /* NULL unless it is being unpacked */
    struct error failure;     /* why it ended early, if it did */
    uint8_t *bytes;
    uint64_t forgotten; /* how many came before `bytes` */
    size_t dropped;     /* how many of `bytes` have had their pages given back */
    size_t loaded;
    size_t capacity;
    size_t streamed; /* how many of the loaded bytes input_stream() has handed out */
};

/* The path "-" is standard input. Call input_deinit() even after a failure. */
bool input_init(struct input *input, const char *path, struct error *error);
void input_deinit(struct input *input);

/* If the input is gzipped, everything below gives its unpacked content. Call this first, and once. */
void input_unpack(struct input *input);

/* Copies the next bytes without keeping them, from the very first on, and returns how many, or 0 at the end.
 * Nothing can be loaded afterwards. */
size_t input_stream(struct input *input, void *into, size_t size);

/* Fails if what looked like the end was a failure to read or unpack. */
bool input_check(const struct input *input, struct error *error);

/* Returns the first `size` bytes, or all of them if there are fewer. Loading more than before moves
 * them, which ends the life of earlier cursors. */
struct cursor input_load(struct input *input, uint64_t size);

/* Returns the `size` bytes at an offset, or as many as there are, and forgets those before them. It ends the
 * life of earlier cursors, and from then on is the only way to read. */
struct cursor input_move_to(struct input *input, uint64_t offset, size_t size);

/* Forgets what was loaded from a regular file, so that it is read afresh. */
void input_rewind(struct input *input);

/* The input's size now. A pipe is read to find out, but no further than `enough`. */
uint64_t input_size(struct input *input, uint64_t enough);

/* Whether a process holds a lock on the file. */
bool input_is_locked(const struct input *input);
/* The same for some bytes of any file. A size of 0 stands for all that follow. */
bool is_range_locked(int descriptor, uint64_t start, uint64_t size);

#endif
