/* What happens around each call of a diverted function. Only the outermost is counted: operator new may call
 * malloc, and realloc may call both malloc and free. */
#ifndef IFLAME_HEAP_CALLS_H
#define IFLAME_HEAP_CALLS_H

#include "runtime/heap/functions.h"
#include "runtime/system/arch.h"

#include <stddef.h>

struct diversion {
    uintptr_t address;
    uintptr_t original;   /* does what the function did */
    uintptr_t counted_as; /* its address on the paths, if a pass has counted it */
    enum allocator_function function;
    enum signature signature;
    bool inlined;  /* its hooks have run outside any diverted call */
    bool forwards; /* and that copy called a diverted function, so it hides nothing */
};

/* They do not change once the program runs, but for the two flags. */
extern HIDDEN struct diversion iflame_diversions[2 * ALLOCATOR_FUNCTION_COUNT];
extern HIDDEN uint32_t iflame_diversion_count;

struct diversion *iflame_diversion_at(uintptr_t address);

/* While it is running, an allocation is only noted as seen. A diverted one gets `block`. */
struct probe {
    bool running, seen;
    _Alignas(16) char block[256];
};

extern HIDDEN struct probe iflame_probe;

/* For each new path, with the function that it ends in. Notices an allocator that has been inlined. */
void iflame_allocator_note_path(uintptr_t function);

/* The same for each function of a new block, which is known by its name. */
void iflame_allocator_note_counted(const char *linkage_name, uintptr_t address);

/* A sanitizer's hooks. */
void iflame_sanitizer_allocated(const void *block, size_t size);
void iflame_sanitizer_freeing(const void *block);

#endif
