/* What a trace says about its run as a whole: the facts in its header and its properties, and the notices
 * that tell the user what it lacks. */
#ifndef IFLAME_POST_READ_RECORDED_RUN_RUN_H
#define IFLAME_POST_READ_RECORDED_RUN_RUN_H

#include "post/read/recorded/run/import.h"

/* facts.c: the process, its clock and its sampling. It fills in the import's `costs`. */
void import_facts(struct trace_import *import);

/* Those of the import's `costs` that hold for most of its functions. */
struct hook_costs usual_costs(const struct trace_import *import);

/* properties.c: the machine, the build and the tags. It fills in the import's `label_sets`. */
void import_properties(struct trace_import *import);

/* The command line, once the run has the modules and threads that name its program. */
void import_command(const struct trace_import *import);

/* warnings.c: damage, an abnormal end, and calls that were truncated or lost. */
void warn_of_missing_calls(const struct trace_import *import);

/* What went wrong while the runtime collected the names of code that a JIT compiler generated. */
void warn_of_generated_code(const struct trace_import *import);

/* misuse.c: each way in which the program misused iflame.h. */
void warn_of_misuse(const struct trace_import *import);

/* sample_quality.c: whatever makes sampled times doubtful, once the threads are read. It also gives the run
 * the CPU time that is on no path. */
void check_sample_quality(const struct trace_import *import);

#endif
