/* The way from any instrumented module to the process's one runtime.
 *
 * Modules of different releases can meet in one process: add fields and values only at the end, and
 * check `size` before using one that was added.
 *
 * An executable holds the whole runtime. A shared library holds a stub, which finds the runtime by an ELF
 * note or else loads libiflame.so. dlopen is not intercepted, as that would change how $ORIGIN resolves. */
#ifndef IFLAME_RUNTIME_H
#define IFLAME_RUNTIME_H

#include "runtime/system/arch.h"

#include <stddef.h>

/* What an intercepted libc function is about to do. runtime/meson.build lists the functions. */
enum interception {
    BEFORE_SETJMP,
    BEFORE_LONGJMP,
    BEFORE_GETCONTEXT,
    BEFORE_MAKECONTEXT,
    BEFORE_SETCONTEXT,
    BEFORE_SWAPCONTEXT,
    BEFORE_VFORK,
    BEFORE_EXEC,
    BEFORE_EXIT,
    BEFORE_CONFINEMENT,
    INSTEAD_OF_SIGALTSTACK,
    BEFORE_DLCLOSE,
    BEFORE_PRCTL,
    INSTEAD_OF_SETNAME,
    INSTEAD_OF_MLOCKALL,
};

/* GNU ld applies --wrap to the unversioned references of the shared libraries that an executable is
 * linked with, and refuses to bind those to a hidden symbol. */
#ifdef IFLAME_IN_EXECUTABLE
#define WRAPPER_VISIBILITY __attribute__((visibility("default")))
#else
#define WRAPPER_VISIBILITY HIDDEN
#endif

/* For code that is linked apart from the runtime's main text. The reader knows its samples for the
 * profiler's by the section's name, even in a stripped file. */
#define PROFILER_CODE __attribute__((section("iflame_text")))

struct fiber;

typedef void any_function(void);

struct iflame_runtime {
    size_t size;
    void (*enter)(void *function, void *call_site);
    void (*exit)(void *function, void *call_site);
    void (*module_started)(uintptr_t address, uint64_t early_calls);
    void (*module_ended)(uintptr_t address);
    /* Returns where the call goes afterwards, which is mostly `next`. */
    any_function *(*intercept)(enum interception what, void *first_argument, void *second_argument,
                               any_function *next);
    /* Only libraries that clang built with an earlier release call these two. */
    uint32_t (*mark_frames)(void);
    void (*restore_frames)(uint32_t mark);
    void (*exception_landing)(uintptr_t stack_pointer, uintptr_t catcher);
    struct fiber *(*create_fiber)(void *stack, size_t size);
    void (*switch_fiber)(struct fiber *fiber);
    void (*destroy_fiber)(struct fiber *fiber);
    void (*name_code)(const void *start, size_t size, const char *name);
    void (*move_code)(const void *from, const void *to);
    void (*set_paused)(bool paused);
    int (*snapshot)(const char *path);
    size_t (*begin_zone)(const char *name);
    void (*end_zone)(void);
    void (*end_scope)(size_t scope);
    void (*set_label)(const char *key, const char *value);
    void (*clear_label)(const char *key);
    void (*mark)(const char *name);
    void (*allocate_block)(const char *heap, const void *from, const void *to, size_t size, const char *type);
    void (*free_block)(const char *heap, const void *block);
    void (*move_block)(const char *heap, const void *from, const void *to);
    void (*reset_heap)(const char *heap, const void *start, size_t size);
    /* For code that a pass has counted; see pass_stub.h. */
    size_t pass_version;
    any_function *const *traps;
    intptr_t (*position_offset)(void);
};

/* In a module that holds the runtime. */
extern HIDDEN const struct iflame_runtime iflame_runtime;

/* Its `module_started`, which executable.c and library.c each define. */
HIDDEN void iflame_module_started(uintptr_t address, uint64_t calls_before);

/* In every module: the runtime, or NULL until the module has started or if there is none.
 * The linker is asked for this name, which pulls the rest out of the archive. */
extern HIDDEN const struct iflame_runtime *iflame_anchor;

#endif
