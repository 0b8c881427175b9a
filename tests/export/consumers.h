/* Runs the real readers of exported files, and puts what they say in a form that is easy to compare. */
#ifndef IFLAME_TESTS_EXPORT_CONSUMERS_H
#define IFLAME_TESTS_EXPORT_CONSUMERS_H

#include "post/write/writer.h"
#include "tests/post/sample.h"

/* With pprof's own definition of the format. Add "--decode" or "--encode", and then PPROF_MESSAGE. */
#define PROTOC "protoc -I/usr/share/gocode/src/github.com/google/pprof/proto profile.proto "
#define PPROF_MESSAGE "=perftools.profiles.Profile"

/* Writes the sample profile to a file. */
void export_sample(write_function *write, const char *path);

/* What protoc finds in a gzipped file, with the strings and locations looked up:
 *     types calls/count time/nanoseconds*
 *     main;f 3 100 thread=worker
 * The star marks the default. With `details`, a frame is "name@module:file:line". */
const char *decode_pprof(const char *path, bool details);

/* What callgrind_annotate prints, without shares, commas and runs of spaces. It must not complain. */
const char *annotate(const char *options_and_path);

/* Fails the test unless the events are in order and nested, and every process and thread has a name.
 * The caller releases the result. */
json_t *load_chrome_trace(const char *path);

/* Finds the events of a name. Returns how many there are, and the first in `first` unless that is NULL. */
size_t find_events(json_t *trace, const char *name, json_t **first);

#endif
