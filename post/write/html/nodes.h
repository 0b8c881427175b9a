/* The call trees in the page's data. Its nodes and frames have the same indexes as the view's. The caller
 * owns the objects that are returned. */
#ifndef IFLAME_POST_WRITE_HTML_NODES_H
#define IFLAME_POST_WRITE_HTML_NODES_H

#include "post/view/view.h"

#include <jansson.h>

/* The name of a metric's column. */
const char *metric_key(enum metric metric);

json_t *pack_nodes(const struct view *view);
json_t *pack_durations(const struct view *view);

/* Finds the nodes that head threads' paths. Starts zeroed but for `view`; map_deinit frees `children`. */
struct node_finder {
    const struct view *view;
    struct map children; /* of the root, by frame */
};

/* The node that heads the thread's paths, or the root if the view has none of them. */
uint32_t find_thread_node(struct node_finder *finder, const struct thread *thread);

#endif
