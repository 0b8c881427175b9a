/* A saved trace is a series of records, each of which is a type, a size and a body. write.c and read.c deal
 * with the file as a whole. The other files each have both directions for the records of one subject, so that
 * a change to one is made beside the other.
 *
 * The order gives the structure: a tree belongs to the latest thread, and a thread to the latest run. */
#ifndef IFLAME_POST_FORMATS_SAVED_RECORDS_H
#define IFLAME_POST_FORMATS_SAVED_RECORDS_H

#include "post/formats/saved/commands.h"
#include "post/formats/saved/layouts.h"
#include "post/read/format.h"

#include <stdio.h>
#include <xxhash.h>

struct saving {
    FILE *out;
    XXH3_state_t *checksum;
    struct packer head, body; /* of the record in the making */
    uint32_t *frame_numbers;  /* for each frame of the profile, its number in the file; 0 if it is not used */
    const struct frames *frames;
    struct stand_ins stand_ins;
    struct map lock_numbers; /* by their addresses */
};

/* Writes what has been packed into `body` as one record. The other two pack a whole body first. */
void end_record(struct saving *saving, enum saved_record type);
void save_fields(struct saving *saving, enum saved_record type, const struct layout *layout,
                 const void *object);
void save_text(struct saving *saving, enum saved_record type, const char *text);

void save_metrics(struct saving *saving);
void save_frames(struct saving *saving, const struct profile *profile);
void save_run(struct saving *saving, const struct run *run);
void save_heap(struct saving *saving, const struct heap *heap);
void save_tree(struct saving *saving, const struct tree *tree, enum saved_record type, bool with_spells);
void save_timeline(struct saving *saving, const struct thread *thread);
void mark_callee_frames(uint32_t *used, const struct timeline *timeline); /* of its slow calls */
void save_notices(struct saving *saving, const struct profile *profile);
void save_lock_uses(struct saving *saving, const struct thread *part);
void save_lock_spans(struct saving *saving, const struct timeline *timeline);

/* Sets `used` for each frame that those two will refer to. */
void mark_frames_of_locks(uint32_t *used, const struct thread *part);

/* What a frame of the file has become. */
struct loaded_frame {
    uint32_t frame; /* in the profile; the root's for a line that is not wanted */
    uint32_t line;  /* a frame for the self time of its nodes, or the root's */
    bool is_line;
};

struct loading {
    struct reader *reader;
    const struct read_options *options;
    struct profile *profile;
    struct arena *arena; /* the profile's, which owns all that is loaded */
    const char *path;

    /* What the file's numbers stand for. Frame 0 is the root, which has no record. */
    struct loaded_frame *frames;
    size_t frame_count, frame_capacity;
    enum metric columns[SAVED_COLUMNS_MAX]; /* METRIC_COUNT for a metric of a later version */
    uint32_t column_count;
    const char **texts; /* these point into the file */
    size_t text_count, text_capacity;
    struct map notices_by_family;
    const struct lock **locks;
    size_t lock_count, lock_capacity;
    struct map modules; /* from a hash of a module's name to its place in `builds` */
    uint64_t *builds;
    size_t build_count, build_capacity;

    /* What the next records belong to. */
    struct run *first_run, *run;
    struct saved_command command; /* for `run`, once all its records are loaded */
    struct heap *heap;
    struct thread *thread, *part; /* the first and the latest part of a thread */
    struct label_set labels;      /* for the next part */
};

/* Adds one record to the profile, or fails `body` if the record is impossible. */
typedef void record_loader(struct loading *loading, struct unpacker *body);
record_loader load_saved_metrics, load_saved_tree, load_saved_site_tree;
record_loader load_saved_text, load_saved_frame, load_saved_notice;
/* Each of these sees all FRAME records in turn, before any is loaded. */
record_loader note_saved_build, note_saved_region, note_saved_function;
record_loader load_saved_run, load_saved_end, load_saved_tag, load_saved_module, load_saved_build_note;
record_loader load_saved_label, load_saved_thread, load_saved_stack, load_saved_creator;
record_loader load_saved_timeline, load_saved_paths, load_saved_mark_name, load_saved_events,
    load_saved_slowest;
record_loader load_saved_heap, load_saved_heap_classes, load_saved_heap_steps;
record_loader load_saved_lock, load_saved_lock_uses, load_saved_lock_spans;

/* `nodes` has the tree's node for each of the file's, which count from 1 to `node_count`. */
void pack_spells(struct packer *packer, const struct tree *tree);
void unpack_spells(struct unpacker *body, struct tree *tree, const uint32_t *nodes, uint32_t node_count);

/* These take a frame's number. The second allows no line, and returns the profile's frame. */
const struct loaded_frame *unpack_frame(const struct loading *loading, struct unpacker *body);
uint32_t unpack_called_frame(const struct loading *loading, struct unpacker *body);

#endif
