/* Profiles made by hand, and what the writers make of them. Each test has one. */
#ifndef IFLAME_TESTS_POST_SAMPLE_H
#define IFLAME_TESTS_POST_SAMPLE_H

#include "post/write/writer.h"
#include "tests/support/harness.h"

#include <jansson.h>

#define UNKNOWN UINT64_MAX

struct sample {
    struct profile profile;
    struct tree tree;
    struct view_settings settings;
    struct write_options options;
};

extern struct sample sample;

/* A fixture for every test. */
void sample_set_up(void);
void sample_tear_down(void);

/* Frames of one name differ if their `variant` does. */
uint32_t sample_frame(const char *name, unsigned variant);

/* Adds to the path "a/b/c". Either number may be UNKNOWN. The result is good until the tree next grows. */
struct measures *sample_add(const char *path, uint64_t calls, uint64_t self_ns);

/* The measures of a path of any tree. Names in brackets are unplaced frames, and those with a colon lines. */
struct measures *sample_path(struct tree *tree, const char *path);

/* Gives a path `samples` that stand for `sample_ns` each, as a reader would. */
struct measures *sample_hit(struct tree *tree, const char *path, uint64_t samples, uint64_t sample_ns);

/* Adds a wait, or running time that no sample saw. */
void sample_spend(struct measures *measures, enum metric metric, uint64_t ns);

/* Returns an entry for each frame, which is set if it has this name. It lives until the test ends. */
const bool *sample_choose(const char *name);

/* Makes a view of a copy of the tree. */
void sample_view(struct view *view);

/* These return what a writer prints for the tree. The texts live until the test ends. */
const char *sample_write(write_function *write);
const char *sample_folded(int weight);

/* Turns each run of spaces into one, so that a test need not know the columns' widths. */
const char *squeeze(const char *lines);

/* Adds up the last word of each line. */
uint64_t sum_folded(const char *folded);

size_t widest_line(const char *lines);

/* The caller releases the result. */
json_t *parse_json(const char *source);
json_t *find_function(json_t *report, const char *name);

/* Fails the test unless the field is a number. */
double number_at(json_t *object, const char *key);

/* Inverts the whole tree. Returns false if that would be too large. */
bool sample_invert(uint32_t max_depth);

#endif
