/* The table of output formats. A row gives the format's option and files, its writer, the options that it
 * takes and what it needs from the inputs. The help, the hints and the steps of a report all go by that row,
 * so a new format needs no code of its own in the commands. A zero in any field is the usual case. */
#ifndef IFLAME_POST_COMMANDS_WRITERS_H
#define IFLAME_POST_COMMANDS_WRITERS_H

#include "post/write/diff/writer.h"
#include "post/write/writer.h"

/* The options that only some formats take, as the bits of a set. Hints about them come in this order. */
enum format_option {
    OPTION_INVERT = 1 << 0, /* the formats that show paths take it */
    OPTION_BY_PROCESS = 1 << 1,
    OPTION_SORT = 1 << 2,
    OPTION_ARGUMENTS = 1 << 3,
    OPTION_SOURCE = 1 << 4,
    OPTION_MAX_SIZE = 1 << 5,
    OPTION_MAX_SLOWDOWN = 1 << 6,
    OPTION_UNCOUNTED_CALLS = 1 << 7,
    OPTION_LIBRARY_CALLS = 1 << 8, /* see options_finish() */
    OPTION_CALL_SITES = 1 << 9,
    OPTION_PER_CALL = 1 << 10,
    OPTION_LIMIT = 1 << 11,
    LAST_FORMAT_OPTION = OPTION_LIMIT,
};

/* What must be made of the inputs. */
enum writer_needs {
    NEEDS_TREE,      /* one tree, in which all threads are merged */
    NEEDS_SPREAD,    /* the tree, and how each function differs from one process to the next */
    NEEDS_RUN_FACTS, /* the tree, which may be empty, the runs' arguments, and how alike the runs are */
    NEEDS_THREADS,   /* an upright tree with source lines, in which every thread stays apart */
    NEEDS_RUNS,      /* no view, but the selected runs with their own trees, as `to_save` */
};

/* An inverted tree can be huge, so only the paths that the writer will show are built. */
enum inverted_paths {
    INVERTED_ALL,    /* all that weigh anything */
    INVERTED_DRAWN,  /* as many as a flame graph holds */
    INVERTED_LISTED, /* as many as there are rows */
    INVERTED_NONE,   /* the writer turns the paths of an upright tree round by itself */
};

/* What the writer does when standard output is a terminal. */
enum on_terminal {
    TERMINAL_ALL,
    TERMINAL_FIRST_ROWS, /* it is a listing for people, so --limit has a default */
    TERMINAL_TO_FILE,    /* it is a picture or binary data, and goes to a file beside the input */
};

struct writer {
    const char *name;       /* its option, without the dashes */
    const char *argument;   /* what the option takes, in brackets if it may be left out; or NULL */
    const char *extension;  /* of the output files that choose it, or NULL */
    const char *file_names; /* an extended glob for more such files, which goes before extensions; or NULL */
    const char *help;
    write_function *write;
    diff_write_function *write_diff; /* or NULL; it needs only trees, whatever the row says */
    unsigned takes;                  /* a set of format options */
    unsigned diff_ignores;           /* those of them that `write_diff` does not take */
    enum writer_needs needs;
    enum timeline_detail timeline; /* how much of the timelines it needs */
    bool ignores_durations;        /* of single calls, which then need not be read */
    bool wants_call_sites;         /* in the view's `by_site`, or beside the trees that it saves */
    enum inverted_paths inverted_paths;
    enum on_terminal on_terminal;
};

extern const struct writer writers[]; /* the first is the default */
extern const size_t writer_count;

/* Returns NULL if there is none of that name. */
const struct writer *find_writer(const char *name);

#endif
