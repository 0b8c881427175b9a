/* Starts the runtime inside an executable, before the constructors of any library. */
#include "runtime/link/imports.h"
#include "runtime/link/libc_calls.h"
#include "runtime/link/pass_stub.h"
#include "runtime/link/threads.h"
#include "runtime/locks/calls.h"
#include "runtime/process/fatal_signals.h"
#include "runtime/process/process.h"
#include "runtime/settings/settings.h"
#include "runtime/state/phase.h"
#include "runtime/state/upcalls.h"

const struct iflame_runtime *iflame_anchor;

/* From interposed.c, which only a dynamic executable links. */
HIDDEN __attribute__((weak)) void iflame_interposed_start(void);
/* no_hooks.c overrides this. It cannot be left undefined: in a
 * position-independent executable, gold would give it an address all the same. */
HIDDEN __attribute__((weak)) bool iflame_without_hooks;
/* old_glibc.c overrides this with true, in a link with a glibc before 2.34; see next.h. */
HIDDEN __attribute__((weak)) bool iflame_avoids_dlsym;

static void start(int argc, char **argv, char **environment)
{
    iflame_locks_are_heard = iflame_lock_calls_start();
    if (iflame_interposed_start)
        iflame_interposed_start();
    iflame_thread_calls_start();
    iflame_anchor = &iflame_runtime;
    iflame_pass_connect(&iflame_runtime);
    iflame_settings.watches_end = ARCH_HAS_FRAME_CHAIN;
    bool hears_libraries = iflame_libc_calls_start();
    iflame_settings.without_hooks = iflame_without_hooks;
    iflame_process_begin(argc, argv, environment);
    if (hears_libraries && iflame_process_records(false))
        iflame_fatal_signals_start();
    iflame_imports_redirect_openmp(true);
    if (iflame_settings.sample_hz || iflame_settings.without_hooks)
        iflame_thread_ready(0);
}

void iflame_module_started(uintptr_t address, uint64_t calls_before)
{
    iflame_process_module_started(address, calls_before);
    iflame_imports_redirect_openmp(false);
}

static void end(void)
{
    iflame_process_module_ended((uintptr_t)end);
}

__attribute__((used, section(".preinit_array"))) static void (*const first)(int, char **, char **) = start;
__attribute__((used, section(".fini_array.00000"))) static void (*const last)(void) = end;
