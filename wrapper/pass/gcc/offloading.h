/* With OpenMP or OpenACC, gcc compiles a function's one body for the host and also writes it out for the
 * compiler of a device. A device has no runtime, so the markers are taken out while the body is written. */
#ifndef IFLAME_WRAPPER_PASS_GCC_OFFLOADING_H
#define IFLAME_WRAPPER_PASS_GCC_OFFLOADING_H

#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

/* It must be the first of the regular interprocedural passes. */
opt_pass *make_offloading_pass();

} // namespace iflame

#endif
