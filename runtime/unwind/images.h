/* Finds the module around an address, without the loader's lock. */
#ifndef IFLAME_IMAGES_H
#define IFLAME_IMAGES_H

#include "runtime/unwind/probe.h"

struct image {
    uintptr_t low, high;
    uintptr_t table; /* .eh_frame_hdr, or 0 */
    uint64_t stamp;  /* tells it from another module that has had its place; never 0 */
};

enum { RECENT_IMAGES = 8 };

/* Those that one walk has met. Set `count` to 0 for the next. */
struct recent_images {
    struct image images[RECENT_IMAGES];
    size_t count;
};

/* Notes what is loaded now, which before glibc 2.35 is all that will be found. Takes the loader's lock. */
void iflame_images_start(void);

/* Returns NULL for an address in no module. The result lasts until the next call. */
const struct image *iflame_image_at(struct recent_images *recent, struct probe *probe, uintptr_t address);

#endif
