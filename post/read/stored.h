/* Finds where a recorded trace is stored, from the name that the user gives.
 *
 * Until a process ends, and for good if it is killed, that name holds only a *pointer*: a header with the
 * path of the hidden *live file* that has the records. A *worker*, a child that could make no file, has its
 * trace in pieces within a shared one; see workers.h. Its name is that file's path, '#', and a number. */
#ifndef IFLAME_POST_READ_STORED_H
#define IFLAME_POST_READ_STORED_H

#include "post/read/input.h"
#include "runtime/trace_format.h"

#include <sys/stat.h>

/* Saved traces have the same magic number as recorded ones, and the versions from this one up. */
enum { SAVED_FIRST_VERSION = 1001 };

/* A file that ends within the magic number is a trace that was cut. */
bool starts_like_trace(struct cursor start);

/* Returns false unless the bytes start with a recorded trace's header. Fields that it lacks become 0. */
bool header_from_bytes(struct cursor start, struct trace_header *header);
bool header_from_file(int descriptor, struct trace_header *header);

/* Opens the hidden file that a trace or pointer at `path` names. Returns -1 if there is none. Otherwise, the
 * caller frees the `found` path. */
int open_hidden_file(int descriptor, const char *path, enum trace_place place, char **found);

/* Opens the regular file that holds the records, or returns -1. If a pointer led to it, the caller frees
 * `live_path`, which is otherwise NULL. */
int open_stored(const char *path, char **live_path);

/* input_init() for any input that may be such a name. */
bool stored_input_init(struct input *input, const char *path, struct error *error);

/* The failure for a pointer whose live file is out of reach. `live_path` may be NULL. */
bool refuse_pointer(const char *path, const char *live_path, struct error *error);

/* What a trace's header says, without reading the rest. */
struct glance {
    bool is_recorded; /* or else nothing more is known */
    bool is_pointer;
    bool is_running; /* known only for a pointer */
    struct trace_header header;
};

struct glance glance_at(const char *path);

/* The path of the file that holds the records, which the caller frees. */
char *stored_path(const char *path);

/* stat() of that file, but with an inode number of its own for each worker. */
int stored_stat(const char *path, struct stat *status);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
