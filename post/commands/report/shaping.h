/* --focus, --in-folder, --hide, --collapse-recursion and --max-depth, made ready for any number of trees.
 * The tree of a whole report is shaped this way, and so are the trees of its single runs and threads. */
#ifndef IFLAME_POST_COMMANDS_REPORT_SHAPING_H
#define IFLAME_POST_COMMANDS_REPORT_SHAPING_H

#include "post/commands/report/options.h"

/* It borrows the profile and the options, and owns the arrays. */
struct shaping {
    struct profile *profile;
    const struct options *options;
    bool *focused, *hidden;           /* for each frame; NULL without the option */
    bool *in_folder, *outside_folder; /* likewise; see folders_match() */
    bool collapse_recursion;
    uint32_t max_depth;
    bool keep_calls; /* as for shape_hide() */
};

/* The profile must have the frames of all the trees by now. `weight` is NULL if it is not known yet. */
void shaping_init(struct shaping *shaping, struct profile *profile, const struct options *options,
                  const struct weight *weight);
void shaping_deinit(struct shaping *shaping);

/* Nothing of the tree need be left. */
void shaping_apply(const struct shaping *shaping, struct tree *tree);

/* The same for a site tree that was read beside the plain one. */
void shaping_apply_to_site_tree(const struct shaping *shaping, struct tree *tree);

/* The same for the tree that holds all the others, which it also inverts if the settings say so. It warns of
 * options that match nothing, and fails if nothing is left. Afterwards the shaping leaves --max-depth to an
 * inversion. */
bool shaping_apply_to_whole(struct shaping *shaping, struct tree *tree, struct view_settings *settings,
                            struct error *error);

#endif
