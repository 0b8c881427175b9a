/* What an instrumented shared library holds in place of the runtime: it finds the process's one
 * runtime, loads one if there is none, and passes its hooks on. */
#include "runtime/hooks/hooks.h"
#include "runtime/link/pass_stub.h"
#include "runtime/system/notes.h"
#include "runtime/system/warn.h"

#include <dlfcn.h>
#include <errno.h>

const struct iflame_runtime *iflame_anchor;

/* The wrapper defines this: where libiflame.so was when the library was linked. */
extern const char iflame_runtime_path[] HIDDEN __attribute__((weak));

/* These must compile to jumps, so that the runtime sees the instrumented function's frame. */
PROFILER_CODE void iflame_enter_hook(void *function, void *call_site)
{
    if (LIKELY(iflame_anchor))
        iflame_anchor->enter(function, call_site);
    else
        iflame_early_calls++;
}

PROFILER_CODE void iflame_exit_hook(void *function, void *call_site)
{
    if (LIKELY(iflame_anchor))
        iflame_anchor->exit(function, call_site);
}

HIDDEN __attribute__((weak, alias("iflame_enter_hook"))) void __cyg_profile_func_enter(void *function,
                                                                                       void *call_site);
HIDDEN __attribute__((weak, alias("iflame_exit_hook"))) void __cyg_profile_func_exit(void *function,
                                                                                     void *call_site);

static int find_runtime_note(struct dl_phdr_info *module, size_t size, void *found)
{
    (void)size;
    struct note_cursor cursor = iflame_notes(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum);
    if (!iflame_next_note(&cursor, NOTE_OWNER, NOTE_RUNTIME))
        return 0;
    *(const void **)found = cursor.content + *(const int32_t *)(const void *)cursor.content;
    return 1;
}

static const struct iflame_runtime *find_runtime(void)
{
    const void *found = NULL;
    dl_iterate_phdr(find_runtime_note, &found);
    return found;
}

static void load_runtime(void)
{
    const char *const places[] = {iflame_runtime_path, "libiflame.so"};
    for (size_t i = 0; i < sizeof places / sizeof places[0]; i++) {
        if (places[i] && dlopen(places[i], RTLD_NOW | RTLD_LOCAL))
            return;
        dlerror(); /* not the program's to find */
    }
    iflame_warnings_start();
    WARN("cannot load ", places[0] ? places[0] : places[1],
         "; nothing is recorded. Add the folder that holds libiflame.so to LD_LIBRARY_PATH");
}

static void start(void)
{
    int saved_errno = errno;
    if (!find_runtime())
        load_runtime();
    const struct iflame_runtime *runtime = find_runtime();
    if (runtime)
        runtime->module_started((uintptr_t)start, iflame_early_calls);
    if (runtime && !iflame_pass_connect(runtime)) {
        iflame_warnings_start();
        WARN("a library was built with another release of iflame than its program, and its calls may not be "
             "counted; build both with the same");
    }
    iflame_anchor = runtime;
    errno = saved_errno;
}

static void end(void)
{
    if (iflame_anchor)
        iflame_anchor->module_ended((uintptr_t)end);
}

/* Before and after every constructor priority that a program can ask for. */
__attribute__((used, section(".init_array.00000"))) static void (*const first)(void) = start;
__attribute__((used, section(".fini_array.00000"))) static void (*const last)(void) = end;
