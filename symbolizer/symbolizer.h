/* Turns addresses in one executable or shared library into functions and source lines.
 *
 * Addresses are those of the file's own headers, without a load bias. The file may be for any CPU.
 * A compilation unit is read when an address first falls in it, and only once, so a batch of
 * look-ups costs what its units cost, in any order. Only regular files on this machine are read.
 * When memory runs out, look-ups find less. Strings live until symbolizer_close(). */
#ifndef IFLAME_SYMBOLIZER_SYMBOLIZER_H
#define IFLAME_SYMBOLIZER_SYMBOLIZER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Which file is wanted. Without a build ID, its size and time must match. */
struct module_identity {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_size;
    uint64_t size;
    uint64_t modified_ns;
};

enum module_status {
    MODULE_FOUND,
    MODULE_MISSING,
    MODULE_UNREADABLE, /* not permitted, or not a regular ELF file */
    MODULE_CHANGED,
};

/* What is unknown is NULL or 0. */
struct symbol {
    const char *linkage_name; /* mangled, and with any clone suffix: see demangle.h */
    const char *file;         /* where it is defined */
    uint32_t line;
    bool local; /* other functions of the module may have the same name */
    /* gcc gives none to a private C++ or Fortran function that is only inlined. `source_name` stands in. */
    bool lacks_linkage_name;
    const char *unit_name; /* for a local function, the symbol table's name for its object's source */
    uint64_t address;      /* where it starts; 0 if it exists only inlined */

    const char *source_name; /* as it is declared, without its scope */
    const void *origin;      /* the same for a function's inlined copies and clones from one source file */
    uint32_t column;
};

/* One level of an inline chain: a function, and the place in it that is being run. */
struct inline_frame {
    struct symbol function;
    const char *file;
    uint32_t line;
    bool is_split_part; /* the optimizer moved this code out of the function, which now calls it */
};

/* Why debug information that a module has, or refers to, could not be read. */
struct debug_gap {
    enum { GAP_NONE, GAP_UNREADABLE, GAP_SHARED_FILE, GAP_SPLIT_FILE } kind;
    const char *file; /* the name of the dwz file, or of one such .dwo file */
};

struct variable {
    const char *linkage_name;
    const char *unit_name; /* as a symbol's */
    uint64_t address;
};

struct symbolizer;

/* Opens a module or, failing that, a copy or debug file of the same build. `debug_folders` is NULL
 * or a list, separated by colons, to search before /usr/lib/debug; each folder is laid out like
 * that one or holds the files directly. Returns NULL, with the reason, if nothing matches. */
struct symbolizer *symbolizer_open(const struct module_identity *module, const char *debug_folders,
                                   enum module_status *status);
void symbolizer_close(struct symbolizer *symbolizer);

/* Finds the function whose code holds `address`. Take 1 from a return address first. */
bool symbolizer_function_at(struct symbolizer *symbolizer, uint64_t address, struct symbol *function);

/* Stores the calls that are open at `address`, from the innermost inlined one to the function that
 * holds the code. Returns how many it stored, which leaves out outer ones if room is short.
 * An inlined copy, a clone or a part is described as the function that it was made from. */
size_t symbolizer_inline_chain(struct symbolizer *symbolizer, uint64_t address, struct inline_frame *frames,
                               size_t capacity);

/* Whether debug information says which calls were inlined at `address`, if any. */
bool symbolizer_knows_inlining(struct symbolizer *symbolizer, uint64_t address);

/* The gap that opening the module, or a look-up since, has met. */
struct debug_gap symbolizer_debug_gap(const struct symbolizer *symbolizer);

bool symbolizer_uses_debug_file(const struct symbolizer *symbolizer);

/* Finds the definition that other modules get when they ask for `linkage_name`. */
bool symbolizer_function_named(struct symbolizer *symbolizer, const char *linkage_name,
                               struct symbol *function);

/* Finds the definition that a call of `linkage_name` leads to, if the module itself has it, exported or not.
 * Of several local ones, that is the nearest to the `caller`. A clone is described as its original. */
bool symbolizer_function_called(struct symbolizer *symbolizer, const char *linkage_name, bool is_local,
                                uint64_t caller, struct symbol *function);

/* Whether a function is the one that a search is for. It has its linkage name, and perhaps nothing else. */
typedef bool symbol_test(const struct symbol *function, const void *context);

/* Finds a function that has `word` in its name and passes the test. If no symbol does and `inlined_too` is
 * set, it goes on to the functions that exist only inlined, which means reading every unit. */
bool symbolizer_search(struct symbolizer *symbolizer, const char *word, bool inlined_too, symbol_test *test,
                       const void *context, struct symbol *function);

/* Stores up to `capacity` of the module's other local functions that have the name and the
 * `unit_name` of `function`, leaving out the optimizer's clones. Returns how many it stored. */
size_t symbolizer_namesakes(struct symbolizer *symbolizer, const struct symbol *function,
                            struct symbol *namesakes, size_t capacity);

/* What callers outside the module call `function`, as `malloc` for `__libc_malloc` and `memmove` for
 * `__memmove_avx_unaligned`. NULL unless its own name is reserved and there is a better one. */
const char *symbolizer_public_name(struct symbolizer *symbolizer, const struct symbol *function);

/* Finds where the function that holds `address` starts, by the unwind tables, which stripping keeps. */
bool symbolizer_function_start(struct symbolizer *symbolizer, uint64_t address, uint64_t *start);

/* The variable that holds `address`, or NULL. */
const struct variable *symbolizer_variable_at(struct symbolizer *symbolizer, uint64_t address);

/* The name of the executable section that holds `address`, or "". */
const char *symbolizer_section_at(const struct symbolizer *symbolizer, uint64_t address);

/* The linkage name of the function that the stub at `address` leads to, or NULL. */
const char *symbolizer_stub_target(struct symbolizer *symbolizer, uint64_t address);

/* Whether a sample at `address` fell in instructions that iflame's compiler pass has added. */
bool symbolizer_is_counting_code(struct symbolizer *symbolizer, uint64_t address);

/* Whether the module has a list of those instructions. Stripping removes it. */
bool symbolizer_lists_counting_code(struct symbolizer *symbolizer);

/* Whether the pass left out a function in some source file of the module. It needs the name, file and line.
 */
bool symbolizer_is_left_out(struct symbolizer *symbolizer, const struct symbol *function);

/* Whether the module defines a function of this name that has none of the pass's instructions. */
bool symbolizer_has_uncounted_copy(struct symbolizer *symbolizer, const char *linkage_name);

/* Whether `address` is in a procedure linkage table, and so only stands for a function. */
bool symbolizer_is_stub(const struct symbolizer *symbolizer, uint64_t address);

/* The name of the other module's function that has `address` as its official address, or NULL. */
const char *symbolizer_import_at(const struct symbolizer *symbolizer, uint64_t address);

#endif
