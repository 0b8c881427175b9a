/* What the code of an input format is given, and what it provides. A new format is a file with the two
 * functions of `struct format`, and a row of the table in commands/readers.c. */
#ifndef IFLAME_POST_READ_FORMAT_H
#define IFLAME_POST_READ_FORMAT_H

#include "post/identity/counted_functions.h"
#include "post/identity/ids.h"
#include "post/identity/regions.h"
#include "post/read/input.h"
#include "post/read/module_cache.h"
#include "post/read/read.h"

struct reader {
    const struct format *const *formats;
    struct read_options options;
    struct module_cache modules;
    struct identities identities;
    struct counted_functions counted;
    struct region_pairing regions;
    char *executable_name;  /* of the first input, or NULL; the reader owns it */
    bool pairs_executables; /* see reader_pair_executables() */
    const char *snapshot;   /* to subtract from the input that is being read, or NULL */
    struct batch *batch;    /* while it reads many inputs at once */
};

/* In a batch, a format is called with a lock that guards the reader and the profile. Once it has added all
 * its runs, it may unlock for work that touches only those and its input. Without a batch they do
 * nothing. */
void reader_unlock(struct reader *reader);
void reader_lock(struct reader *reader);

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

extern const struct format hpl_format; /* Honest Profiler's log */

#endif
