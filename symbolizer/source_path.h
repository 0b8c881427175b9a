/* Gives a source file one spelling, however each compilation unit reached it. */
#ifndef IFLAME_SYMBOLIZER_SOURCE_PATH_H
#define IFLAME_SYMBOLIZER_SOURCE_PATH_H

#include <libiberty/objalloc.h>

/* Joins a relative `name` to `folder`, which may be NULL, and resolves "." and ".." without looking
 * at the disk. The result is in `strings`, or is `name` itself if memory runs out. */
const char *source_path(struct objalloc *strings, const char *folder, const char *name);

/* Resolves "." and ".." in place. */
void source_path_normalize(char *path);

#endif
