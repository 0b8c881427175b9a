/* Starts the runtime as libiflame.so, which a stub loads when the executable has no runtime. */
#include "runtime/link/imports.h"
#include "runtime/link/threads.h"
#include "runtime/process/process.h"
#include "runtime/state/phase.h"

static struct redirection thread_calls[THREAD_CALL_COUNT];

__attribute__((constructor)) static void start(int argc, char **argv, char **environment)
{
    iflame_thread_calls_list(thread_calls);
    iflame_process_begin(argc, argv, environment);
}

/* The libraries that came with the module, such as OpenMP's, may start threads for it. */
void iflame_module_started(uintptr_t address, uint64_t calls_before)
{
    iflame_process_module_started(address, calls_before);
    static struct redirections table = {.rows = thread_calls, .count = THREAD_CALL_COUNT};
    if (iflame_process_records(false))
        iflame_imports_redirect(&table);
    iflame_imports_redirect_openmp(false);
}
