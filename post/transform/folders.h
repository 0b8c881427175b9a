/* Chooses functions by the folder that their source is in, for --in-folder.
 *
 * A folder that starts with a slash or a dot is one place on this machine. Any other, such as "src/net", may
 * stand anywhere in a source's path, so that it also fits a program that was built elsewhere, and both sides
 * of a diff. For a source below the working folder, only the rest of its path is searched: "src" does not
 * take a whole project for living in ~/src. A file can be named in place of a folder. */
#ifndef IFLAME_POST_TRANSFORM_FOLDERS_H
#define IFLAME_POST_TRANSFORM_FOLDERS_H

#include "post/model/paths/frame.h"

struct folders {
    const char **items; /* as they were typed */
    size_t count;
};

/* Returns, for each frame, whether it is a function whose source is in one of the folders, or with `outside`,
 * one whose source is not. Zones, lines and the like are neither, and so go with the function that they are
 * under. Without folders it returns NULL. The caller frees the array. */
bool *folders_match(const struct folders *folders, const struct frames *frames, bool outside);

#endif
