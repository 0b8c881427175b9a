/* The formats of other tools. docs/exporting.md says what each holds. */
#ifndef IFLAME_POST_WRITE_EXPORT_EXPORT_H
#define IFLAME_POST_WRITE_EXPORT_EXPORT_H

#include "post/write/writer.h"

write_function write_speedscope, write_chrome, write_callgrind;

#endif
