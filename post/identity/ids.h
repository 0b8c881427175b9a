/* Gives functions ids that hold across builds, processes and machines. An id is a hash of the module's name
 * and the linkage name. Static functions can share both, and such *namesakes* are told apart by the shortest
 * ending of their paths that differs, and then by their order.
 *
 * The module's name has no folder or version, so libz.so.1.3 counts as libz.so. The linkage name has no
 * suffix such as .isra.0. The copies of a header's static function share an id, if there is debug
 * information. An unnamed function's id holds for one build only. */
#ifndef IFLAME_POST_IDENTITY_IDS_H
#define IFLAME_POST_IDENTITY_IDS_H

#include "post/identity/description.h"

/* Remembers how namesakes that no path tells apart were numbered, so that all the inputs of one
 * build agree. Starts zeroed. */
struct identities {
    struct map ordinals; /* from a family, which is a set of such namesakes, and a place */
    struct map families; /* to an index in `family_sizes` */
    uint32_t *family_sizes;
    size_t capacity;
};

/* Fills in the ids. The list holds one input's functions and whatever namesakes they have. */
void identities_assign(struct identities *identities, struct function_description *functions, size_t count);

void identities_deinit(struct identities *identities);

#endif
