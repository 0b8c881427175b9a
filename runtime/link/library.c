/* Starts the runtime as libiflame.so, which a stub loads when the executable has no runtime. */
#include "runtime/process/process.h"

__attribute__((constructor)) static void start(int argc, char **argv, char **environment)
{
    iflame_process_begin(argc, argv, environment);
}
