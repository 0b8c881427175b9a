#include "post/commands/readers.h"

#include "post/formats/pprof/pprof.h"
#include "post/formats/saved/saved.h"
#include "post/read/format.h"
#include "post/read/import/text.h"
#include "post/read/recorded/trace.h"

/* Saved traces have the magic number of recorded ones, and nearly anything passes for text. */
const struct format *const input_formats[] = {&saved_format, &trace_format, &pprof_format,
                                              &hpl_format,   &text_format,  NULL};
