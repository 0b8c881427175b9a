/* The table of the formats that the commands read. */
#ifndef IFLAME_POST_COMMANDS_READERS_H
#define IFLAME_POST_COMMANDS_READERS_H

#include "post/read/read.h"

/* For reader_create(). */
extern const struct format *const input_formats[];

#endif
