/* The table of iflame-report's options, other than those that choose a format. A row holds all that there
 * is to an option: its spelling, its help, and how it gets into `struct options`. */
#ifndef IFLAME_POST_COMMANDS_REPORT_OPTION_TABLE_H
#define IFLAME_POST_COMMANDS_REPORT_OPTION_TABLE_H

#include "post/commands/report/options.h"

#define DIFF_FORMS "Write 'iflame-report diff BEFORE AFTER' or 'iflame-report diff BEFORE... --vs AFTER...'."

/* A command line that is being read. The lists in its options have room for all its words. */
struct parser {
    struct options *options;
    struct error *error;
    const char *name;  /* of the option at hand */
    const char *value; /* its argument, or NULL */
    bool has_vs;
};

struct option_row {
    const char *heading; /* in the help, before this option */
    const char *name;
    const char *argument; /* NULL if it takes none */
    const char *help;
    const char *if_empty;   /* the remedy for an empty argument, if that is refused */
    const char *if_ignored; /* ends the hint that a format does not take it; or NULL */

    /* What it does, which may be several of these. */
    bool (*read)(struct parser *parser);
    size_t flag_at;           /* the offset of a bool in the options, which it sets */
    size_t text_at;           /* the offset of a text, which becomes its argument */
    enum format_option gives; /* it adds this to `given` */

    char letter;        /* of its short form, or 0 */
    bool changes_paths; /* so reports say that it was used */
};

extern const struct option_row option_table[];
extern const size_t option_count;

bool apply_option(struct parser *parser, const struct option_row *row, const char *value);

/* The values of --weight and --sort, with commas between them. */
const char *list_weights(struct arena *arena);
const char *list_sort_keys(struct arena *arena);

/* Adds a hint for each option that was given in vain. */
void note_ignored_options(struct profile *profile, const struct options *options);

/* "-" stands for standard input. */
void append_input(struct paths *paths, const char *word);

#endif
