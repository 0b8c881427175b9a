/* A diff in the interactive viewer. viewer/diff/data.js describes its data. */
#ifndef IFLAME_POST_WRITE_HTML_DIFF_H
#define IFLAME_POST_WRITE_HTML_DIFF_H

#include "post/diff/writer.h"

diff_write_function write_diff_html;

#endif
