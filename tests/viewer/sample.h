/* Builds a profile path by path, and draws it. There is one at a time. */
#ifndef IFLAME_TESTS_VIEWER_SAMPLE_H
#define IFLAME_TESTS_VIEWER_SAMPLE_H

#include "post/view/view.h"

#define UNTIMED UINT64_MAX

struct sample {
    struct profile profile;
    struct run *run;
    struct thread *thread;
    struct tree tree;
    struct view_settings settings;
};

extern struct sample sample;

void sample_start(void);

/* Adds a callee to a node, and returns the callee's node. */
uint32_t sample_call(uint32_t parent, const char *name, uint64_t calls, uint64_t self_ns);

struct measures *sample_measures(uint32_t node);

/* Writes the sample to graph.svg and frees it. Fails the test unless the file is well-formed XML.
 * Returns the markup of the static picture, without the style sheet, the data and the script. */
const char *sample_draw(void);

#endif
