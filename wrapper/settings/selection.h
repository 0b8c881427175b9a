/* Decides which functions a pass counts, from the options that the wrapper gives it. */
#ifndef IFLAME_WRAPPER_SETTINGS_SELECTION_H
#define IFLAME_WRAPPER_SETTINGS_SELECTION_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The options' names. Each may be repeated. */
#define PASS_EXCLUDE "exclude"
#define PASS_EXCLUDE_FILE "exclude-file"
#define PASS_SYSTEM_FOLDER "system-folder" /* with a slash at its end */
#define PASS_USERS_FOLDER "users-folder"   /* one of those that the compiler does not search by itself */
#define PASS_COUNT_SYSTEM_HEADERS "system-headers"
#define PASS_KEEP_HOOKS "keep-hooks"           /* the program asks for -finstrument-functions itself */
#define PASS_KEEP_LATE_HOOKS "keep-late-hooks" /* or for clang's hooks after inlining */
#define PASS_PREFIX_MAP "prefix-map"           /* OLD=NEW, as applied to the debug information */
#define PASS_TIME_ALL "time-all"

/* Under clang, each is a value of this option of LLVM's. */
#define PASS_LLVM_OPTION "iflame"

/* Alone: the sources get called hooks or none. The pass names their private functions in the debug
 * information, and is otherwise only for what link-time optimization compiles. */
#define PASS_LINK_ONLY "link-only"

/* Returns false for a name that is none of those. */
bool selection_take_option(const char *name, const char *value);

/* `is_flagged` says that the compiler takes the file for a system header. */
bool selection_is_system_header(const char *path, bool is_flagged);

/* For a compiler that flags nothing, and knows a file only by its debug information. That has a `name`, which
 * may be relative to a folder, and so a `path`. */
const char *selection_path_as_opened(const char *name, const char *path);
bool selection_is_system_header_of(const char *path, const char *source);

bool selection_is_in_users_folder(const char *path);
bool selection_counts_system_headers(void);

bool selection_keeps_hooks(void);
bool selection_keeps_late_hooks(void);

/* A set of enum pass_function_flag. */
unsigned selection_function_flags(bool is_local, bool is_external, bool is_system);

bool selection_excludes_file(const char *path);
bool selection_excludes_name(const char *linkage_name);
bool selection_excludes_procedure(const char *linkage_name, const char *source_name); /* in Fortran */

/* For a function that is left out here as a system header's or by an exclusion. Another file may count it. */
void selection_note_left_out(const char *linkage_name, const char *path, unsigned line);

/* Assembly that stores those functions and the exclusions that have selected something, and makes a plain
 * link fail. */
const char *selection_notes(void);

#ifdef __cplusplus
}
#endif

#endif
