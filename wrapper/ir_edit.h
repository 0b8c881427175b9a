/* Edits clang's IR before any pass has run, when hooks are still only attributes of functions.
 *
 * It takes the hooks from functions that must have none. And as clang calls no exit hook when an exception
 * passes, it tells the runtime at each landing pad which calls are left, inlined ones included. */
#ifndef IFLAME_WRAPPER_IR_EDIT_H
#define IFLAME_WRAPPER_IR_EDIT_H

#include "wrapper/exclusions.h"

struct ir_edit {
    struct exclusions exclusions;
    const char *source;
    struct words system_folders;
    struct words prefix_maps; /* each OLD=NEW that was applied to the paths in the debug information */
    bool drops_debug_info;    /* it was asked for only to learn the file of each function */
    bool optimizes_at_link;
};

void edit_ir(struct ir_edit *edit, const char *input, const char *output);

#endif
