#include "symbolizer/source_path.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void source_path_normalize(char *path)
{
    char *root = path + (path[0] == '/');
    char *end = root;
    size_t removable = 0;
    for (const char *part = root; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        bool parent = length == 2 && part[0] == '.' && part[1] == '.';
        if (parent && removable > 0) {
            removable--;
            char *slash = memrchr(root, '/', (size_t)(end - root));
            end = slash ? slash : root;
        } else if (length > 1 || (length == 1 && part[0] != '.')) {
            removable += !parent;
            if (end > root)
                *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part = next;
    }
    *end = '\0';
}

/* libdw has already joined the folder to the files that lie directly in it. */
static bool starts_with_folder(const char *name, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(name, folder, length) == 0 && name[length] == '/';
}

const char *source_path(struct objalloc *strings, const char *folder, const char *name)
{
    if (!folder || name[0] == '/' || starts_with_folder(name, folder))
        folder = "";
    size_t size = strlen(folder) + strlen(name) + sizeof "/";
    char *path = _objalloc_alloc(strings, size);
    if (!path)
        return name;
    snprintf(path, size, "%s%s%s", folder, folder[0] ? "/" : "", name);
    source_path_normalize(path);
    return path;
}
