/* A constructor or destructor has one variant for a complete object, and one for an object that is a base.
 * clang lets the first call the second, but a call in the source must count once. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_VARIANTS_H
#define IFLAME_WRAPPER_PASS_LLVM_VARIANTS_H

#include "wrapper/pass/llvm/llvm.h"

namespace iflame
{

/* Such code is not counted itself. */
bool calls_base_variant(const llvm::Function &code);

/* A destructor that goes on to destroy virtual bases must be the one that counts. So it gets a body of its
 * own, before any function has markers. Other code stays as it is. */
void inline_base_variant(llvm::Function &code);

} // namespace iflame

#endif
