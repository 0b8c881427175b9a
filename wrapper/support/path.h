/* File names as text. Only the functions that say so look at the file system. */
#ifndef IFLAME_WRAPPER_SUPPORT_PATH_H
#define IFLAME_WRAPPER_SUPPORT_PATH_H

#include <stdbool.h>

const char *base_name(const char *path);
const char *folder_of(const char *path);

/* The path from the root, without ".", ".." or doubled slashes. Links are not followed. */
const char *absolute_path(const char *path);

/* The rest of `path` if it is `folder` or lies below it, or else null. Both must be absolute. */
const char *path_below(const char *path, const char *folder);

/* These look at the file system. */
bool path_exists(const char *path);
bool is_regular_file(const char *path);
const char *resolve_links(const char *path); /* `path` itself if that fails */
const char *own_path(void);

#endif
