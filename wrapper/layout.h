/* Where iflame's files are. They are found from the wrapper's own place, in a build or an installation,
 * so either may be moved. */
#ifndef IFLAME_WRAPPER_LAYOUT_H
#define IFLAME_WRAPPER_LAYOUT_H

/* The folder of the runtime for `cpu`, which need not exist. */
const char *runtime_folder(const char *cpu);

/* A folder that holds iflame.h and no header of anyone else's. */
const char *header_folder(void);

/* One of the wrapper's own data files. */
const char *support_file(const char *name);

/* Where the passes that came with iflame are, if there are any. */
const char *pass_folder(void);

/* Where iflame-add-compiler puts the user's passes, or null if the user has no home. */
const char *added_pass_folder(void);

#endif
