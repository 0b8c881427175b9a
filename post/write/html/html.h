/* The interactive viewer, as one file that needs no network.
 *
 * The view must have been gathered with `thread_choice.keep_each`, and not be inverted: the page merges
 * threads and turns paths round by itself. */
#ifndef IFLAME_POST_WRITE_HTML_HTML_H
#define IFLAME_POST_WRITE_HTML_HTML_H

#include "post/write/writer.h"

write_function write_html;

/* Writes the data alone, as the JSON object that post/viewer/html/model/data.js describes. It holds no '<'.
 */
void write_html_data(FILE *out, const struct view *view, const struct write_options *options);

/* Writes the page around such data. Only a page that is `served` may make requests, and only to its
 * own origin. */
void write_html_page(FILE *out, const char *data, bool served);

/* The same with another style sheet and script. */
void write_page_with(FILE *out, const char *style, const char *script, const char *data, bool served);

#endif
