#include "post/read/module_cache.h"

#include "post/support/hash.h"
#include "post/support/memory.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

uint64_t module_build(const struct module_identity *module)
{
    if (module->build_id_size > 0)
        return hash_bytes(module->build_id, module->build_id_size, 0);
    /* Two libraries of one package can have the same size and time. */
    const char *name = basename(module->path);
    uint64_t facts[] = {module->size, module->modified_ns, hash_text(name, 0)};
    return hash_bytes(facts, sizeof(facts), 0);
}

struct symbolizer *module_cache_open(struct module_cache *cache, const struct module_identity *module,
                                     const char *input_path, enum module_status *status)
{
    uint64_t build = module_build(module);
    uint32_t index = map_find(&cache->by_build, build);
    *status = MODULE_FOUND;
    if (index != MAP_ABSENT)
        return cache->symbolizers[index];

    const char *named = getenv("IFLAME_DEBUG_PATH");
    SCOPED_FREE char *folders =
        allocate_text("%s:%.*s.", or_empty(named), folder_length(input_path), input_path);
    struct symbolizer *symbolizer = symbolizer_open(module, folders, status);
    if (symbolizer) {
        map_intern(&cache->by_build, build, cache->count);
        APPEND_TO(cache->symbolizers, cache->count, cache->capacity, symbolizer);
    }
    return symbolizer;
}

void module_cache_deinit(struct module_cache *cache)
{
    for (uint32_t i = 0; i < cache->count; i++)
        symbolizer_close(cache->symbolizers[i]);
    free(cache->symbolizers);
    map_deinit(&cache->by_build);
}
