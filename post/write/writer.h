/* A writer is a function that puts a view into one output format. All writers have the same signature, and
 * only borrow what they are given. post/commands/writers.c lists them. */
#ifndef IFLAME_POST_WRITE_WRITER_H
#define IFLAME_POST_WRITE_WRITER_H

#include "post/support/error.h"
#include "post/view/view.h"
#include "post/write/source_places.h"

#include <stdio.h>

struct write_options {
    const char *function; /* the subject of --callers, --callees or --slowest, or NULL */
    const char
        *why_uncounted; /* a sentence, if that function was seen but does not count its calls; or NULL */
    const bool
        *chosen_frames;      /* for each frame, whether --focus, --hide and --in-folder choose it; or NULL */
    bool is_focused;         /* whether --focus was given */
    const char *sort;        /* a key of the function table, or NULL for the default */
    size_t row_limit;        /* 0 for none */
    size_t columns;          /* the terminal's width, or 0 if lines may be of any length */
    uint32_t max_depth;      /* for a timeline, which is not in the view; 0 for any */
    uint64_t size_limit;     /* of --chrome, in bytes; 0 for its default */
    double max_slowdown;     /* the target of --suggest-excludes; 0 for its default */
    bool shows_all;          /* with --limit 0, a listing has even the rows that weigh nothing */
    bool has_default_weight; /* the user has chosen none */
    bool by_thread;
    bool by_process;               /* compare the processes, where that applies */
    bool uncounted_calls;          /* --callgrind writes them with a count of 0 */
    struct profile *notices;       /* the view's profile, to be told what the output lacks; or NULL */
    const struct profile *to_save; /* for --trace: the selected runs, each with its own trees */

    /* For an interactive writer. */
    size_t event_limit; /* how many of the latest timeline events it holds; 0 for its default */
    bool with_source;
    struct source_places source_places;
    bool inverted;     /* how its paths start out */
    bool lines;        /* whether it shows the view's source lines as frames */
    const char *group; /* what it keeps apart at first: "thread", "label:KEY" or NULL */
};

/* Writes the view, whose weight may be 0. It has a node besides its root, unless the writer's row in the
 * table allows an empty tree. The caller checks `out` for errors, and discards the output after a failure. */
typedef bool write_function(FILE *out, const struct view *view, const struct write_options *options,
                            struct error *error);

write_function write_table, write_tree, write_callers, write_callees, write_slowest, write_info, write_folded,
    write_folded_inverted, write_json, write_csv, write_svg, write_excludes, write_locks;

/* The formats of other tools. docs/other-tools.md says what each holds. */
write_function write_speedscope, write_chrome, write_callgrind;

#endif
