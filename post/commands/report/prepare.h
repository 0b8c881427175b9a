/* Reads the inputs, and selects and shapes their paths as the options say. */
#ifndef IFLAME_POST_COMMANDS_REPORT_PREPARE_H
#define IFLAME_POST_COMMANDS_REPORT_PREPARE_H

#include "post/commands/report/options.h"

/* Fails, with the likely reason, if nothing is left to show. The view is initialized only on success. */
bool prepare_view(struct view *view, struct profile *profile, const struct options *options,
                  struct error *error);

/* Returns whether each frame matches --focus or --hide. The caller frees the array. */
bool *choose_matching_frames(const struct patterns *patterns, const struct profile *profile,
                             const struct options *options);

/* Steps of that, for a caller that reads the inputs itself. The first is for a tree without paths, and
 * returns true if the writer can do without calls. */
bool explain_empty_tree(struct profile *profile, const struct options *options, struct error *error);
bool prepare_shape(struct tree *tree, struct profile *profile, const struct options *options,
                   const struct view_settings *settings, struct error *error);

/* The step after prepare_shape for inverted settings, to which it also leaves --max-depth. */
bool prepare_inversion(struct tree *tree, struct profile *profile, const struct options *options,
                       struct view_settings *settings, struct error *error);

/* Shapes a part of a tree that prepare_shape took. Nothing of it need be left. */
void prepare_part(struct tree *tree, struct profile *profile, const struct options *options,
                  const struct view_settings *settings);

#endif
