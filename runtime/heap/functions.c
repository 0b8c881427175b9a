#include "runtime/heap/functions.h"

#include "runtime/system/exports.h"

#define ROW(symbol, signature) {#symbol, signature},
static const struct {
    const char *name;
    enum signature signature;
} functions[] = {ALLOCATOR_FUNCTIONS(ROW)};

const char *iflame_allocator_function_name(enum allocator_function function)
{
    return functions[function].name;
}

enum signature iflame_allocator_function_signature(enum allocator_function function)
{
    return functions[function].signature;
}

/* A weak reference takes nothing from an archive and makes no library needed, so the link chooses the
 * allocator that it would without the runtime. These are read from the GOT: in a table, some linkers would
 * give each function a PLT entry for its address. */
#ifdef IFLAME_IN_EXECUTABLE
#define DECLARE(symbol, signature) void linked_##symbol(void) __asm__(#symbol) __attribute__((weak));
#define LINKED(symbol) ((uintptr_t)linked_##symbol)
ALLOCATOR_FUNCTIONS(DECLARE)
DECLARE(__sanitizer_get_allocated_size, )
DECLARE(__sanitizer_install_malloc_and_free_hooks, )
#else
#define LINKED(symbol) ((uintptr_t)0)
#endif

static struct definitions find(const char *name, uintptr_t linked)
{
    struct export export = iflame_export_find(name);
    return (struct definitions){linked == export.stand_in ? 0 : linked, export.address};
}

struct definitions iflame_allocator_function_find(enum allocator_function function)
{
    uintptr_t linked = 0;
#define CHOOSE(symbol, signature) linked |= function == FUNCTION_##symbol ? LINKED(symbol) : 0;
    ALLOCATOR_FUNCTIONS(CHOOSE)
    return find(functions[function].name, linked);
}

static uintptr_t either(struct definitions definitions)
{
    return definitions.linked ? definitions.linked : definitions.exported;
}

uintptr_t iflame_sanitizer_installer(void)
{
#define FIND(symbol) either(find(#symbol, LINKED(symbol)))
    /* UBSan has the second too. */
    return FIND(__sanitizer_get_allocated_size) ? FIND(__sanitizer_install_malloc_and_free_hooks) : 0;
}
