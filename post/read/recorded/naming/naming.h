/* What the files of this folder share while import_frames() runs.
 *
 * A function's id depends on which others have the same name, its *namesakes*. So each function first gets a
 * *request*, which holds its symbol. Then all requests get their ids at once, and become frames. A function's
 * *home* is the module that defines it. */
#ifndef IFLAME_POST_READ_RECORDED_NAMING_NAMING_H
#define IFLAME_POST_READ_RECORDED_NAMING_NAMING_H

#include "post/read/recorded/naming/frames.h"
#include "symbolizer/range_table.h"

struct module_state {
    struct module_identity identity;
    const char *name; /* in its frames and their ids */
    uint64_t build;
    bool opened;                   /* on first need: a trace may list modules that no frame is in */
    struct symbolizer *symbolizer; /* the reader's, or NULL if the module cannot be used */
    enum module_status status;
    struct range_table named_code; /* of code_entry pointers */
    /* Of the user's own code: a library that was only sampled is expected to be stripped. */
    bool has_frames, gave_lines, lacks_names;
    bool needs_file; /* for the lines of a function that the trace has no definition of */
    bool has_samples, has_samples_without_lines;
    bool has_counting_code;   /* from the pass */
    bool has_unnamed_samples; /* it has samples, and cannot be used */
};

struct naming {
    struct trace_import *import;
    struct module_state *modules;
    /* One for each counted function, then for each sampled one, and then for their namesakes. */
    struct function_description *requests;
    const struct module_state **homes; /* for each request, the module that defines it, or NULL */
    size_t request_count, capacity, homes_capacity;
    struct range_table generated_code; /* as a module's `named_code` */
    struct map sampled;                /* from a sampled function to its request */
    struct map families;               /* the names whose namesakes have been added */
    struct map definers;               /* from a name to the first module that defines it */
};

static inline bool is_usable(const struct module_state *module)
{
    return module && module->symbolizer;
}

/* modules.c. open_module() gives NULL for NULL. report_modules() adds them to the run, with notices. */
void list_modules(struct naming *naming);
struct module_state *open_module(const struct naming *naming, const struct module_entry *entry);
void report_modules(const struct naming *naming);

/* frames.c: fills in the request's module, and returns its index, which is also that of its
 * frame in the import's `frames`. */
uint32_t add_request(struct naming *naming, const struct module_state *module,
                     struct function_description request);

/* partial_counts.c: fills in the import's `is_partly_counted`, once the functions have their requests. */
void find_partial_counts(const struct naming *naming);

/* places.c: adds the requests of the places, and later gives them the frames that those got. */
void name_places(struct naming *naming);
void give_places_frames(const struct naming *naming);

/* callees.c: the same two steps for the import's `library_frames`. The first needs the counted functions'
 * requests. */
void name_callees(struct naming *naming);
void give_callees_frames(const struct naming *naming);

/* fortran_callees.c: between those two steps. It changes the requests from `first_uncounted` on. */
void name_fortran_callees(struct naming *naming, size_t first_uncounted);

/* constructs.c: the first comes before the places are named, and the second once they and the functions have
 * their frames. */
void request_construct_places(struct trace_import *import);
void give_constructs_frames(const struct naming *naming);

#endif
