/* Writes traces by hand, and reads them back through the real reader.
 *
 * There is one trace under construction. Its clock ticks once a nanosecond from 1,000 to 1,001,000,
 * its hooks cost nothing, and its process exited. Pointers into it stay valid. */
#ifndef IFLAME_TESTS_READER_BUILDER_H
#define IFLAME_TESTS_READER_BUILDER_H

#include "post/read/read.h"
#include "runtime/trace_format.h"
#include "tests/support/harness.h"

struct made_node {
    trace_ref ref;
    struct trace_node *node;
    struct trace_node_details *details;
};

/* `spare` bytes, as of a later version's fields, follow every structure in the trace. */
struct trace_header *begin_trace(uint32_t spare);

void *record_at(trace_ref ref);
trace_ref add_record(uint32_t type, size_t size);
void add_property(const char *key, const char *value);
trace_ref add_module(const char *path, uint8_t build);
trace_ref add_unnamed_function(trace_ref module, uint64_t address);

/* With a `unit_name`, the function is local. */
trace_ref add_function_at(trace_ref module, uint64_t address, const char *name, const char *unit_name);

/* One function for each call, in no module. */
trace_ref add_function(const char *name);

/* Later nodes belong to this thread. */
struct trace_thread *add_thread(const char *name, uint32_t tid);

/* A path whose calls were all timed and have all returned. */
struct made_node add_node(trace_ref parent, trace_ref function, uint64_t calls, uint64_t ticks);

/* A path whose calls were only counted. Timed ones that are not in the trace put them at `mean` each. */
struct made_node add_untimed_node(trace_ref parent, trace_ref function, uint64_t calls, uint64_t mean);

/* A named piece of generated code. */
trace_ref add_code(const char *name);

/* Also makes the thread a sampled one. */
trace_ref add_site(trace_ref parent, enum trace_site_kind kind, trace_ref code, uint64_t count, uint64_t ns);

/* Notes `count` calls of one duration in a histogram that keeps the scale that it has. */
void add_durations(struct trace_histogram *histogram, uint64_t ticks, uint16_t count);

trace_ref add_text(const char *content);

/* A set of one label. A node without a parent that has it for its function is the set's root. */
trace_ref add_label(const char *key, const char *value);

struct made_heap {
    trace_ref ref;
    struct trace_heap *record;
    struct trace_size_class *classes;
};

struct made_heap add_heap(const char *name, uint32_t flags);

/* For a node of the latest thread: `count` blocks of one size, of which `live` were not freed. */
struct trace_account *add_account(struct made_heap heap, trace_ref node, uint64_t count, uint64_t size,
                                  uint64_t live);
void allocate_more(struct made_heap heap, struct trace_account *account, uint64_t count, uint64_t size,
                   uint64_t live);

struct trace_heap_point *add_series(struct made_heap heap, uint64_t start_ticks, uint64_t step_ticks,
                                    uint32_t count);

void save_trace(const char *path);

/* Adds a trace to `loaded`, and fails the test if it is refused. */
extern struct profile loaded;
void load(const char *path, bool raw_times);

/* Saves the trace and loads it. */
const struct run *load_built(void);

/* Returns "cause | remedy", or NULL if the file opens. */
const char *refusal_of(const char *path);

/* One metric of every loaded path, as "main=1 main;f=~2 main;g=?": estimated with ~, unknown as ?. */
const char *listing(enum metric metric);

/* The notices, one a line. */
const char *notices(void);

#endif
