/* Reads real traces into the model, and checks what every timeline promises. */
#ifndef IFLAME_TESTS_LOADED_H
#define IFLAME_TESTS_LOADED_H

#include "post/read/read.h" /* before Check, which has a macro named fail */
#include "tests/runtime/runs.h"

#define EVERY_CALL "IFLAME_TIMING=all IFLAME_TIMELINE=all "

/* Of the trace that was loaded last. */
extern struct profile profile;

/* Returns the first thread's timeline, which lives until the next call. Fails if the trace is damaged. */
const struct timeline *load_timeline(const char *path);

const char *path_name(const struct timeline *timeline, uint32_t path);

/* Counts the events of this kind that have exactly these flags. `name` is a function's, or NULL for any. */
size_t count_events(const struct timeline *timeline, enum event_kind kind, uint8_t flags, const char *name);

/* Events are in order, and a call lies only within calls on the way to its path. */
void assert_nested(const struct timeline *timeline);

/* In every thread, each call that was timed has one last stretch, and nothing is lost. Returns their number.
 */
uint64_t assert_every_call(void);

/* Starts ./app, and waits until it has made the file "ready". It is killed when the test ends. */
int start_app(const char *scenario);

#endif
