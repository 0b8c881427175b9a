/* A description holds what is known of a function that can tell it from others. Ids are made from it (see
 * ids.h), and where ids fall short, descriptions are matched (see rules.h). A reader describes a function by
 * its symbol, and later stages by its frame. What is unknown stays zero. A description owns no text. */
#ifndef IFLAME_POST_IDENTITY_DESCRIPTION_H
#define IFLAME_POST_IDENTITY_DESCRIPTION_H

#include "post/model/paths/frame.h"
#include "symbolizer/symbolizer.h"

struct function_description {
    const char *module_name; /* without its folder; a reader gives "" if there is no module */
    uint64_t module_build;   /* differs from one build to the next */
    struct symbol symbol;    /* of which a frame gives only the file and line */
    uint64_t id;

    /* From a reader: */
    const char *label;      /* if not NULL, the whole name of code that is no function of the module's */
    const char *exact_name; /* the symbol, if `symbol` has been given a more public name */
    uint64_t host_id;       /* of its host, which is the counted function that it is inlined into; or 0 */
    uint32_t host;          /* if it is inlined, 1 more than the reader's index of the function around it */
    bool is_inlined;        /* sampled within another function */
    bool has_inner_line;    /* a lambda whose line is not where it is defined, but any within it */

    /* From a frame: */
    bool is_in_executable;
    enum frame_kind kind;
    uint32_t frame;
    const char *name, *full_name;
    uint64_t callers;                     /* the sum of hash_loose_name() over its callers */
    uint32_t region_count, regions_above; /* for an OpenMP region, of those with its name and file */
};

/* Leaves `is_in_executable`, `module_build`, `callers` and the counts of regions to be filled in, since a
 * frame does not know them. */
struct function_description description_of_frame(const struct frames *frames, uint32_t frame);

/* Other profilers call some Fortran procedures by their symbols, such as dgemm_. For a frame's description of
 * one, this makes a second under that name. The frame must have kept its symbol. */
bool describe_by_symbol(struct function_description *alias, const struct function_description *function,
                        const struct frames *frames);

/* A hash of a function's name that is the same whichever compiler spelled it. */
uint64_t hash_loose_name(const char *name);

/* The length of a module's name without its version: "libz.so.1.3" gives that of "libz.so". */
size_t unversioned_length(const char *name);

/* How many bytes two paths end in alike. */
size_t common_suffix_length(const char *a, const char *b);

#endif
