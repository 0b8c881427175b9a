/* A function from a header can be counted in one source file and left out in another, as when only some files
 * name its folder with -isystem. So the pass lists what it leaves out, and the report can mark such a count.
 */
#ifndef IFLAME_SYMBOLIZER_LEFT_OUT_H
#define IFLAME_SYMBOLIZER_LEFT_OUT_H

#include <stdint.h>

/* The section is not loaded. It has a key for each function, and linkers drop the keys that repeat. */
#define LEFT_OUT_SECTION ".iflame.left_out"

/* Only the last part of `path` matters, since the files may reach the header by different ways. */
uint64_t left_out_key(const char *linkage_name, const char *path, uint32_t line);

#endif
