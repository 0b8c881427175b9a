#include "symbolizer/left_out.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t left_out_key(const char *linkage_name, const char *path, uint32_t line)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    return XXH64(linkage_name, strlen(linkage_name), XXH64(file, strlen(file), line));
}
