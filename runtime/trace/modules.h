/* The executable and libraries that instrumented functions live in, and those that the program started with.
 */
#ifndef IFLAME_MODULES_H
#define IFLAME_MODULES_H

#include "runtime/system/kernel.h"
#include "runtime/trace_format.h"

#include <link.h>

/* A module as the dynamic loader describes it. The pointers are the loader's. */
struct module_image {
    const char *name; /* empty for the executable */
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

#define VDSO_PATH "[vdso]"

struct function;
struct hidden_names;

struct module {
    struct module *next;
    uintptr_t bias, low, high;
    uintptr_t code_low, code_high; /* of its executable segments */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const char *path;
    struct file_status file;
    uint8_t build_id[TRACE_BUILD_ID_MAX];
    uint32_t build_id_size;
    bool is_main;
    bool permanent;                    /* it cannot be unloaded */
    bool announced;                    /* its stub has started and not ended, so it is surely still there */
    bool replaced;                     /* another module has taken its addresses */
    struct hidden_names *hidden_names; /* or NULL */

    /* Reset in a forked child. */
    trace_ref ref;
    struct function *unnamed; /* functions whose names are not stored yet */
};

/* Takes the loader's lock, so it is for constructors and never for hooks. 0 finds the executable. */
bool iflame_module_image_of(uintptr_t address, struct module_image *image);

/* The same for a signal handler. */
bool iflame_module_image_without_lock(uintptr_t address, struct module_image *image);

/* Finds a module only once the loader has relocated it, and takes no lock. Before glibc 2.35 the loader
 * cannot tell, and this always returns false. */
bool iflame_module_image_if_relocated(uintptr_t address, struct module_image *image);

/* Lists the modules that cannot be unloaded. It takes the loader's lock, and then the process lock. */
void iflame_modules_note_permanent(void);

/* The list's head. Modules stay in it for good, so it may be walked without the lock. */
struct module *iflame_modules(void);

/* All that follow need the process lock. */

/* Describes a module that has its `path`, from a copy of the first `size` bytes of what is mapped at `start`.
 * It gets no segments. Returns false unless they are the head of an ELF file. It changes the copy. */
bool iflame_module_describe_copy(struct module *module, ElfW(Ehdr) * copy, size_t size, uintptr_t start);
bool iflame_same_module(const struct module *one, const struct module *other);

/* Its record, which it gets now if it has none; 0 if there is no room. */
trace_ref iflame_module_record(struct module *module);

/* Notes a module whose constructors are running. Returns whether it replaced another. */
bool iflame_module_announce(const struct module_image *image);
/* Notes that the module at an address has run its destructors. Returns it, or NULL. */
struct module *iflame_module_withdraw(uintptr_t address);

/* The module now at an address, with a record in the trace; NULL if there is none. */
struct module *iflame_module_at(uintptr_t address);

bool iflame_any_module_replaced(void);
void iflame_modules_restart(void);

/* Whether the address is in a module's read-only memory, as a string literal is. */
bool iflame_is_constant_text(uintptr_t address);

/* The `code` and `address` of a trace_site. */
struct code_address {
    trace_ref code;
    uint64_t address;
};

#endif
