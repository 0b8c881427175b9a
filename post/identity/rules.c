#include "post/identity/rules.h"

/* Which counted function a sampled one is. Both come from the same source, so lines hold, and a reader still
 * has their symbols. Many sampled copies may be one counted function. A rule by the file's name alone is for
 * a build in another checkout. */
const struct rule sampled_rules[] = {
    {CLUE_ADDRESS, IF_MODULES_AGREE},
    {CLUE_ORIGIN, IF_NO_LINKAGE_NAME},
    {CLUE_MODULE | CLUE_LINKAGE_NAME | CLUE_PATH | CLUE_LINE, ALWAYS},
    {CLUE_MODULE | CLUE_SOURCE_NAME | CLUE_PATH | CLUE_LINE | CLUE_COLUMN, IF_NO_LINKAGE_NAME},
    {CLUE_MODULE | CLUE_LINKAGE_NAME | CLUE_FILE_NAME | CLUE_LINE, IF_OTHER_BUILD},
    {CLUE_MODULE | CLUE_SOURCE_NAME | CLUE_FILE_NAME | CLUE_LINE | CLUE_COLUMN,
     IF_NO_LINKAGE_NAME | IF_OTHER_BUILD},
    /* clang has one variant call the other, or makes them one. */
    {CLUE_MODULE | CLUE_ANY_VARIANT | CLUE_PATH | CLUE_LINE, ALWAYS},
    {CLUE_MODULE | CLUE_ANY_VARIANT | CLUE_FILE_NAME | CLUE_LINE, IF_OTHER_BUILD},
    {CLUE_MODULE | CLUE_LAMBDA_NAME | CLUE_PATH | CLUE_LINE, IF_NO_LINKAGE_NAME | IF_INNER_LINE},
    {CLUE_MODULE | CLUE_LAMBDA_NAME | CLUE_FILE_NAME | CLUE_LINE,
     IF_NO_LINKAGE_NAME | IF_INNER_LINE | IF_OTHER_BUILD},
    /* Another module holds the copy that is counted. */
    {CLUE_LINKAGE_NAME | CLUE_PATH | CLUE_LINE, IF_INLINED_EXTERNAL},
    /* gcc does not say where a lambda is defined, and a member that it wrote itself is declared nowhere. */
    {CLUE_MODULE | CLUE_LINKAGE_NAME | CLUE_UNIT, IF_UNPLACED_LOCAL},
    {CLUE_MODULE | CLUE_LINKAGE_NAME, IF_UNPLACED_LOCAL},
    {CLUE_MODULE | CLUE_SOURCE_NAME, IF_UNPLACED_LOCAL | IF_NO_LINKAGE_NAME},
    {0},
};

/* The last resort for a sampled lambda of which only some line of its body is known. */
const struct rule inlined_lambda_rules[] = {
    {CLUE_HOST, IF_MODULES_AGREE | IF_FILE_NAMES_AGREE | TAKE_CLOSEST_LINE_ABOVE},
    {0},
};

/* Which counted function a frame of --times-from is. The source is the same here too, but another tool's
 * profile may give no more than a name. So a rule asks for little, and the rest need only agree. */
#define CLOSEST_THAT_AGREES                                                                                  \
    (IF_FILE_NAMES_AGREE | IF_PARAMETERS_AGREE | IF_MODULES_AGREE_OR_SAME_LINE | TAKE_CLOSEST_PATH)
const struct rule times_from_rules[] = {
    {CLUE_NAME, CLOSEST_THAT_AGREES},
    /* Debug information can give an inlined copy another name than the symbol table gives the function. */
    {CLUE_FILE_NAME | CLUE_LINE, IF_FIRST_LINE | CLOSEST_THAT_AGREES},
    {0},
};

/* Which function of an earlier input one in a diff is. The source has been edited, so lines say little and
 * callers stand in for them. Pairs are one to one, and paths are taken from within the checkout. An id comes
 * only later, since that of a static function passes to a namesake when the two no longer occur together. */
const struct rule diff_rules[] = {
    {CLUE_ANY_VERSION | CLUE_FULL_NAME | CLUE_PATH, ALWAYS},
    {CLUE_ANY_VERSION | CLUE_FULL_NAME | CLUE_PATH | CLUE_ORDER, IF_OTHER_BUILD},
    {CLUE_ID, ALWAYS},
    {CLUE_ANY_VERSION | CLUE_FULL_NAME | CLUE_PATH | CLUE_CALLERS, IF_OTHER_BUILD},
    {CLUE_FULL_NAME | CLUE_PATH, IF_OTHER_BUILD},                                 /* in another module */
    {CLUE_ANY_VERSION | CLUE_NAME | CLUE_PATH, IF_OTHER_BUILD},                   /* with other parameters */
    {CLUE_ANY_VERSION | CLUE_LOOSE_NAME | CLUE_PATH | CLUE_LINE, IF_OTHER_BUILD}, /* from another compiler */
    {CLUE_ANY_VERSION | CLUE_LOOSE_NAME | CLUE_PATH | CLUE_CALLERS, IF_OTHER_BUILD},
    {CLUE_FULL_NAME | CLUE_CALLERS, IF_OTHER_BUILD}, /* in another file */
    {CLUE_ANY_VERSION | CLUE_FULL_NAME, IF_OTHER_BUILD | IF_FILE_UNKNOWN},
    {CLUE_NAME | CLUE_CALLERS, IF_OTHER_BUILD | IF_FILE_UNKNOWN},
    {CLUE_NAME, IF_OTHER_BUILD | IF_FILE_UNKNOWN},
    {0},
};
