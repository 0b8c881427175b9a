/* The source files that go into the page. */
#ifndef IFLAME_POST_WRITE_HTML_SOURCES_H
#define IFLAME_POST_WRITE_HTML_SOURCES_H

#include "post/write/writer.h"

#include <jansson.h>

/* Returns an object with a member for each file that debug information names for the view's frames: its
 * text, or why it was left out. The heaviest files come first when there is no room for all. */
json_t *pack_sources(const struct view *view, const struct write_options *options);

#endif
