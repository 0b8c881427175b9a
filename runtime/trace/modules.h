/* The executable and libraries that instrumented functions live in. */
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

struct function;

struct module {
    struct module *next;
    uintptr_t bias, low, high;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const char *path;
    struct file_status file;
    uint8_t build_id[TRACE_BUILD_ID_MAX];
    uint32_t build_id_size;
    bool is_main;
    bool announced; /* its stub has started and not ended, so it is surely still there */
    bool replaced;  /* another module has taken its addresses */

    /* Reset in a forked child. */
    trace_ref ref;
    struct function *unnamed; /* functions whose names are not stored yet */
};

/* Takes the loader's lock, so it is for constructors and never for hooks. 0 finds the executable. */
bool iflame_module_image_of(uintptr_t address, struct module_image *image);

/* All that follow need the process lock. */

/* Notes a module whose constructors are running. Returns whether it replaced another. */
bool iflame_module_announce(const struct module_image *image);
/* Notes that the module at an address has run its destructors. Returns it, or NULL. */
struct module *iflame_module_withdraw(uintptr_t address);

/* The module now at an address, with a record in the trace; NULL if there is none. */
struct module *iflame_module_at(uintptr_t address);

struct module *iflame_modules(void);
bool iflame_any_module_replaced(void);
void iflame_modules_restart(void);

#endif
