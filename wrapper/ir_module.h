/* The functions in a file of LLVM's textual IR. It relies only on the layout that LLVM's printer has kept
 * across versions: one definition header, instruction, attribute group or metadata node a line. */
#ifndef IFLAME_WRAPPER_IR_MODULE_H
#define IFLAME_WRAPPER_IR_MODULE_H

#include "wrapper/text.h"

struct ir_function {
    const char *name;
    size_t header;          /* the line of "define" */
    size_t end;             /* the line of the closing brace */
    const char *group;      /* the "#" of its attribute group in the header, or null */
    const char *attributes; /* that group's line, or "" */
    const char *file_node;  /* the line of its !DIFile, or null */
};

struct ir_module {
    struct words lines;
    struct ir_function *functions; /* in the order of the file */
    size_t function_count;
    size_t group_count;
    struct ir_function **by_name;
};

struct ir_module read_ir_module(const char *path);

/* Null for anything that the module does not define as a function. */
const struct ir_function *find_ir_function(const struct ir_module *module, const char *name);

/* The name that follows the "@" at `at`. */
const char *ir_name(const char *at);

/* The value of a string field of a metadata node, such as "filename", or "". */
const char *ir_string_field(const char *node, const char *field);

/* The first `text` in `line` that is not between quotes, or null. */
const char *ir_find(const char *line, const char *text);

#endif
