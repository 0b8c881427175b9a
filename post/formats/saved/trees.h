/* The bodies of a saved trace's METRICS and TREE records. */
#ifndef IFLAME_POST_FORMATS_SAVED_TREES_H
#define IFLAME_POST_FORMATS_SAVED_TREES_H

#include "post/formats/saved/bytes.h"
#include "post/formats/saved/format.h"
#include "post/read/read.h"

/* What a frame of the file has become. */
struct loaded_frame {
    uint32_t frame; /* in the profile; the root's for a line that is not wanted */
    uint32_t line;  /* a frame for the self time of its nodes, or the root's */
    bool is_line;
};

/* What a file's numbers stand for. */
struct saved_key {
    struct loaded_frame *frames; /* from 0, which is the root */
    uint32_t frame_count;
    enum metric columns[SAVED_COLUMNS_MAX]; /* METRIC_COUNT for one of a later version */
    uint32_t column_count;
};

void pack_metrics(struct packer *packer);
void unpack_metrics(struct unpacker *unpacker, struct saved_key *key);

/* `numbers` has the file's number for each frame. */
void pack_tree(struct packer *packer, const struct tree *tree, const uint32_t *numbers);

/* Adds to `tree`, with lines as the options ask. */
void unpack_tree(struct unpacker *unpacker, const struct saved_key *key, const struct read_options *options,
                 struct tree *tree);

/* The profile's frame for the next number, which must be of one that can be called. */
uint32_t unpack_called_frame(struct unpacker *unpacker, const struct saved_key *key);

#endif
