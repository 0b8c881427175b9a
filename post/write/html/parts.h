/* The larger parts of the page's data, which data.c puts together. The caller owns each value that is
 * returned. */
#ifndef IFLAME_POST_WRITE_HTML_PARTS_H
#define IFLAME_POST_WRITE_HTML_PARTS_H

#include "post/view/lanes.h"
#include "post/view/view.h"
#include "post/write/writer.h"

#include <jansson.h>

/* The name of a metric's column. */
const char *metric_key(enum metric metric);

json_t *pack_nodes(const struct view *view);
json_t *pack_durations(const struct view *view);

/* Returns an object of columns, with a row for each call site in each thread's tree. */
json_t *pack_call_sites(const struct view *view);

/* Finds the nodes that head threads' paths. Starts zeroed but for `view`; map_deinit frees `children`. */
struct node_finder {
    const struct view *view;
    struct map children; /* of the root, by frame */
};

/* The node that heads the thread's paths, or the root if the view has none of them. */
uint32_t find_thread_node(struct node_finder *finder, const struct thread *thread);

/* As list_lanes, but on the page's axis, which is that of --from and --to. */
struct lanes list_lanes_of_page(const struct profile *profile);

/* Returns a new array, with a lane for each selected thread that has a timeline. Of more than `event_limit`
 * events it keeps the latest, and says what it left out. 0 stands for as many as a browser bears. */
json_t *pack_timeline(struct node_finder *finder, size_t event_limit);
json_t *pack_slowest(const struct timeline *timeline, uint64_t offset_ns);

/* Returns null unless every run says when its time was spent. */
json_t *pack_history(struct node_finder *finder);

json_t *pack_heaps(const struct view *view);
json_t *pack_lock_waits(const struct view *view);

/* Returns an object with a member for each file that debug information names for the view's frames: its
 * text, or why it was left out. The heaviest files come first when there is no room for all. */
json_t *pack_sources(const struct view *view, const struct write_options *options);

#endif
