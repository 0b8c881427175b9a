/* Adds the records of a saved trace to a profile, one by one. */
#ifndef IFLAME_POST_FORMATS_SAVED_RECORDS_H
#define IFLAME_POST_FORMATS_SAVED_RECORDS_H

#include "post/formats/saved/format.h"
#include "post/formats/saved/trees.h"
#include "post/read/format.h"

struct loading {
    struct reader *reader;
    const struct read_options *options;
    struct profile *profile;
    const char *path;
    struct saved_key key;
    size_t frame_capacity;
    const char **texts; /* these point into the file */
    size_t text_count, text_capacity;
    struct map notices_by_family;

    struct run *first_run, *run;
    struct saved_command command; /* for `run`, once all its records are loaded */
    struct label *tags;           /* of `run` */
    struct heap *heap;            /* its latest */
    struct thread *thread;        /* the latest first part */
    struct thread *part;
    struct label *labels; /* for the next part */
    size_t label_count;
};

/* The file's bytes must stay in place until loading_deinit(). */
void loading_init(struct loading *loading, struct reader *reader, struct profile *profile, const char *path);
void loading_deinit(struct loading *loading);

/* Fails `body` if the record is impossible here. Skips a type that it does not know. */
void load_record(struct loading *loading, uint64_t type, struct unpacker *body);

#endif
