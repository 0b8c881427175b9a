/* The header and the PLACES record of a file, which are all that the runtime reads of other processes'
 * files, and all that a pointer holds. Needs the process lock. */
#ifndef IFLAME_HEADING_H
#define IFLAME_HEADING_H

#include "runtime/trace_format.h"

#include <stddef.h>

/* Returns false if the file is no recorded trace. Fields that an older one lacks are 0. */
bool iflame_heading_read(int descriptor, struct trace_header *header);
bool iflame_heading_read_at(const char *path, struct trace_header *header);

/* One of the file's places, or "". It lasts until the next call of this or iflame_heading_write. */
const char *iflame_heading_place(int descriptor, const struct trace_header *header, enum trace_place place);

/* The size of a PLACES record, and its fields and text. */
size_t iflame_places_size(const char *const places[TRACE_PLACE_COUNT]);
void iflame_places_fill(struct trace_places *record, const char *const places[TRACE_PLACE_COUNT]);

/* Starts a file with the facts of `own`, `flags` and the places. Returns their size or a negated errno. */
int iflame_heading_write(int descriptor, const struct trace_header *own, uint32_t flags,
                         const char *const places[TRACE_PLACE_COUNT]);

#endif
