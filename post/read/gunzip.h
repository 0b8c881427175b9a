/* Unpacks gzip data as it arrives, within limits. */
#ifndef IFLAME_POST_READ_GUNZIP_H
#define IFLAME_POST_READ_GUNZIP_H

#include "post/support/cursor.h"
#include "post/support/error.h"

/* A small file must not keep the reader busy for long, so past the first size the ratio counts too. */
#define UNPACKED_SIZE_AT_ANY_RATIO (UINT64_C(256) << 20)
#define UNPACKED_SIZE_MAX (UINT64_C(16) << 30)
enum { UNPACKED_RATIO_MAX = 250 };

/* Fills `into` with more packed bytes, and returns how many, or 0 at their end. */
typedef size_t gunzip_source(void *context, uint8_t *into, size_t size);

struct gunzip;

bool is_gzip(struct cursor start);

/* `start` is what was read already, and is copied. `path` is for errors, and must outlive the result. */
struct gunzip *gunzip_create(const char *path, struct cursor start, gunzip_source *source, void *context);
void gunzip_destroy(struct gunzip *gunzip);

/* Returns how many bytes it unpacked, or 0 at the end. Fills in `error` if the data is damaged, is cut short
 * or passes a limit. Members that follow one another, as after `cat a.gz b.gz`, are one stream. */
size_t gunzip_read(struct gunzip *gunzip, uint8_t *into, size_t size, struct error *error);

#endif
