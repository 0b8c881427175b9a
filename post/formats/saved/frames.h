/* Loads a saved trace's TEXT and FRAME records. */
#ifndef IFLAME_POST_FORMATS_SAVED_FRAMES_H
#define IFLAME_POST_FORMATS_SAVED_FRAMES_H

#include "post/formats/saved/records.h"

/* Comes first. The file has no record for it. */
void load_root_frame(struct loading *loading);

void load_text(struct loading *loading, struct unpacker *body);
void load_frame(struct loading *loading, struct unpacker *body);

#endif
