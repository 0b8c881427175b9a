/* The threads' events and slowest calls, as post/viewer/html/model/lanes.js reads them. */
#ifndef IFLAME_POST_WRITE_HTML_TIMELINE_H
#define IFLAME_POST_WRITE_HTML_TIMELINE_H

#include "post/write/html/nodes.h"

#include <jansson.h>

/* Returns a new array, with a lane for each selected thread that has a timeline. Of more than `event_limit`
 * events it keeps the latest, and says what it left out. 0 stands for as many as a browser bears. */
json_t *pack_timeline(struct node_finder *finder, size_t event_limit);

#endif
