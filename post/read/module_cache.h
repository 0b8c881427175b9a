/* Keeps modules open, so that the traces of one program read its debug information once. */
#ifndef IFLAME_POST_READ_MODULE_CACHE_H
#define IFLAME_POST_READ_MODULE_CACHE_H

#include "post/support/map.h"
#include "symbolizer/symbolizer.h"

/* Starts zeroed. */
struct module_cache {
    struct symbolizer **symbolizers;
    uint32_t count;
    size_t capacity;
    struct map by_build;
};

/* A hash that tells one build of a module from all others. */
uint64_t module_build(const struct module_identity *module);

/* As symbolizer_open(), but the cache owns the result. It searches the folders in
 * $IFLAME_DEBUG_PATH and the one that holds the input. */
struct symbolizer *module_cache_open(struct module_cache *cache, const struct module_identity *module,
                                     const char *input_path, enum module_status *status);

void module_cache_deinit(struct module_cache *cache);

#endif
