/* What the parts of import_frames share: a trace's modules, and the functions that are to get frames. */
#ifndef IFLAME_POST_READ_RECORDED_NAMING_NAMING_H
#define IFLAME_POST_READ_RECORDED_NAMING_NAMING_H

#include "post/read/recorded/trace.h"

struct module_state {
    struct module_identity identity;
    const char *name; /* in its frames and their ids */
    uint64_t build;
    bool opened; /* on first need: a trace may list modules that no frame is in */
    struct symbolizer *symbolizer;
    enum module_status status;
    /* Of the user's own code: a library that was only sampled is expected to be stripped. */
    bool has_frames, gave_lines, lacks_names;
    bool needs_file; /* for the lines of a function that the trace has no definition of */
    bool has_samples, has_samples_without_lines;
    bool has_counting_code; /* from the pass */
    bool lost_places;       /* it has samples, and cannot be used */
};

struct naming {
    struct trace_import *import;
    struct module_state *modules;
    /* One for each counted function, then for each sampled one, and then for their namesakes. */
    struct identity_request *requests;
    const struct module_state **homes; /* for each request, the module that defines it, or NULL */
    size_t request_count, capacity, homes_capacity;
    struct map families; /* whose namesakes have been added */
    struct map definers; /* what search_modules() has found */
};

static inline bool is_usable(const struct module_state *module)
{
    return module && module->symbolizer;
}

/* trace_modules.c. A NULL entry gives NULL. */
void list_modules(struct naming *naming);
struct module_state *open_module(const struct naming *naming, const struct module_entry *entry);
void report_modules(const struct naming *naming);

/* trace_frames.c: fills in the request's module, and returns its index, which is also that of its
 * frame in the import's `frames`. */
uint32_t add_request(struct naming *naming, const struct module_state *module,
                     struct identity_request request);

/* trace_partial_counts.c: sets `is_partly_counted` of the functions, once they have their requests. */
void find_partial_counts(const struct naming *naming);

/* trace_places.c: adds the requests of the places, and later gives them the frames that those got. */
void name_places(struct naming *naming);
void give_places_frames(const struct naming *naming);

/* trace_generated.c: a notice for each of the runtime's problems with the names of generated code. */
void report_generated_code(const struct trace_import *import);

#endif
