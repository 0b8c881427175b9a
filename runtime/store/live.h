/* The hidden file that a running process has its records mapped from, so that every count is in it as soon
 * as it is made. Needs the process lock. Functions return 0 or a negated errno. */
#ifndef IFLAME_LIVE_H
#define IFLAME_LIVE_H

#include "runtime/store/file.h"
#include "runtime/store/spans.h"

extern HIDDEN struct own_file iflame_live;

/* Makes the file and moves all records into it. No other thread may be counting. */
int iflame_live_create(void);

/* Reserves blocks for a new span, and maps it. One that `is_vital` may take from the disk's reserve. */
int iflame_live_extend(struct span *next, bool is_vital);

/* Whether a descendant may still have the file mapped. Only the first call can tell; later ones say yes. */
bool iflame_live_is_inherited(void);

/* Cuts the file after its last record. */
int iflame_live_trim(void);

/* The records stay in memory, but nobody else can reach them. */
void iflame_live_remove(void);

#endif
