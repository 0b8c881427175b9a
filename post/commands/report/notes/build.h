/* Warns of code that was compiled without a pass, from the notes that the wrapper leaves in it. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_BUILD_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_BUILD_H

#include "post/model/profile.h"

/* Adds one warning for each compiler that lacked its pass, however many runs and objects it built. A saved
 * trace has the notes, so it is not to store the warning too. */
void note_called_hooks(struct profile *profile);

#endif
