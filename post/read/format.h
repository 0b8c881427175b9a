/* What a format's reader is given. A new format is a file with these two functions, and a row of the
 * table in commands/readers.c. */
#ifndef IFLAME_POST_READ_FORMAT_H
#define IFLAME_POST_READ_FORMAT_H

#include "post/identity/counted_functions.h"
#include "post/identity/ids.h"
#include "post/read/input.h"
#include "post/read/module_cache.h"
#include "post/read/read.h"

struct reader {
    const struct format *const *formats;
    struct read_options options;
    struct module_cache modules;
    struct identities identities;
    struct counted_functions counted;
    char *executable_name; /* of the first input, or NULL */
    bool pairs_executables;
    const char *snapshot; /* to subtract from the input that is being read, or NULL */
    struct batch *batch;  /* while it reads many inputs at once */
};

/* In a batch, one thread at a time holds the reader and the profile. A format may let go of them for work
 * that touches only its own input and runs, once it has added all of those. */
void reader_let_go(struct reader *reader);
void reader_take_hold(struct reader *reader);

/* The two halves of reader_read(), of which the first needs no reader. It loads up to `preload` bytes of a
 * trace. Call input_deinit() even after a failure. */
bool open_input(struct input *input, const char *path, uint64_t preload, struct error *error);
bool reader_read_input(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error);

struct format {
    /* `start` is the first few kilobytes of the input, and is not empty. */
    bool (*recognizes)(struct cursor start);

    /* As reader_read(). */
    bool (*read)(struct reader *reader, struct input *input, struct profile *profile, struct error *error);
};

#endif
