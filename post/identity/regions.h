/* Lets a merge take an OpenMP region of two builds for one, as a diff does (see CLUE_ORDER in rules.h).
 *
 * A region's id is made from its distance from the start of its function. An edit within the function changes
 * that, and may even give a region the id that its neighbour had. So if two builds ran equally many regions
 * of a function, the later build's take the ids of the earlier one's, in the order of their lines. Otherwise
 * they keep their own, as do all the regions of the first build.
 *
 * Equally many need not be the same ones. If the next function of the file is as far away as it was, the
 * function is taken to be unedited, and its regions keep their own ids too. */
#ifndef IFLAME_POST_IDENTITY_REGIONS_H
#define IFLAME_POST_IDENTITY_REGIONS_H

#include "post/model/paths/frame.h"

/* Starts zeroed. An *edition* is the regions that one build ran of one function. */
struct region_pairing {
    struct edition *editions;
    size_t edition_count, edition_capacity;
    struct paired_region *regions;
    size_t region_count, region_capacity;
    struct map first_editions; /* by function */
    struct map own_editions;   /* by function and build */
    struct map first_in_file;  /* to a region, by its build and file */
    struct map own_ids;        /* to a region, by its build and the id that it came with */
    struct map given_ids;      /* the pairs of a build and an id that one of its regions has been given */
};

/* Note all the regions of an input, then its counted functions, and only then ask for ids. A frame that is no
 * region or has no line keeps its id. `build` is that of the frame's module, or 0 if it is unknown. */
void region_pairing_note(struct region_pairing *pairing, const struct frame *frame, uint64_t build);
void region_pairing_note_function(struct region_pairing *pairing, const struct frame *frame, uint64_t build);
uint64_t region_pairing_id(struct region_pairing *pairing, const struct frame *frame, uint64_t build);

void region_pairing_deinit(struct region_pairing *pairing);

#endif
