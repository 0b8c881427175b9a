/* The heaps in the page's data, which post/viewer/html/model/heaps.js describes. The caller owns the array.
 */
#ifndef IFLAME_POST_WRITE_HTML_HEAPS_H
#define IFLAME_POST_WRITE_HTML_HEAPS_H

#include "post/view/view.h"

#include <jansson.h>

json_t *pack_heaps(const struct view *view);

#endif
