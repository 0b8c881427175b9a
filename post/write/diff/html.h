/* A diff in the interactive viewer. post/viewer/html/diff/data.js describes its data. */
#ifndef IFLAME_POST_WRITE_DIFF_HTML_H
#define IFLAME_POST_WRITE_DIFF_HTML_H

#include "post/write/diff/writer.h"

diff_write_function write_diff_html;

#endif
