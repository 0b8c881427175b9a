/* What every output format is given, and the table of them. */
#ifndef IFLAME_POST_WRITE_WRITER_H
#define IFLAME_POST_WRITE_WRITER_H

#include "post/support/error.h"
#include "post/view/view.h"
#include "post/write/source_places.h"

#include <stdio.h>

struct write_options {
    const char *function;          /* the subject of --callers or --slowest, or NULL */
    const bool *chosen_frames;     /* for each frame, whether --focus names it and --hide does not; or NULL */
    const char *sort;              /* a key of the function table, or NULL for the default */
    size_t row_limit;              /* 0 for none */
    size_t columns;                /* the terminal's width, or 0 if lines may be of any length */
    uint32_t max_depth;            /* for a timeline, which is not in the view; 0 for any */
    uint64_t size_limit;           /* of --chrome, in bytes; 0 for its default */
    double max_slowdown;           /* the target of --suggest-excludes; 0 for its default */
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

/* Writes the view, which has at least one node besides its root, though its weight may be 0.
 * The caller checks `out` for errors, and discards the output after a failure. */
typedef bool write_function(FILE *out, const struct view *view, const struct write_options *options,
                            struct error *error);

struct writer {
    const char *name;       /* its option, without the dashes */
    const char *argument;   /* what the option takes, or NULL */
    const char *extension;  /* of the output files that choose it, or NULL */
    const char *file_names; /* an extended glob for more such files, which goes before extensions; or NULL */
    const char *help;
    write_function *write;
    enum timeline_detail timeline; /* how much of the timelines it needs */
    bool argument_is_optional;
    bool shows_paths;        /* so --invert applies */
    bool labels_paths;       /* shows no paths, but keeps what heads them */
    bool not_for_terminal;   /* a picture or binary data */
    bool lists_functions;    /* so --sort and --limit apply */
    bool compares_processes; /* shows the profile's spread */
    bool is_for_reading;     /* so --limit applies, and has a default on a terminal */
    bool ignores_durations;  /* of single calls */
    bool needs_no_calls;     /* also takes a view that has only its root */
    bool is_anonymous;       /* its format has no place for a command, so --arguments does not apply */
    bool saves_runs;         /* writes `to_save`, and not the view */
    bool is_interactive;     /* takes a view that is upright, with lines, and with every tree kept apart */
};

write_function write_table, write_tree, write_callers, write_slowest, write_info, write_folded,
    write_folded_inverted, write_json, write_csv;

extern const struct writer writers[]; /* the first is the default */
extern const size_t writer_count;

#endif
