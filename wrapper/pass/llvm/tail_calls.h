/* Lets calls in tail position run in constant stack, although an exit marker follows them.
 *
 * Such a call nests in its caller, as in the source, until the runtime says that the recursion is folded.
 * From then on a *deep copy* of it is used, which has the exit markers in front, and which LLVM makes a jump
 * or a loop. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_TAIL_CALLS_H
#define IFLAME_WRAPPER_PASS_LLVM_TAIL_CALLS_H

#include "wrapper/pass/llvm/callees.h"

namespace iflame
{

/* The call that each is a copy of. */
using DeepCopies = llvm::DenseMap<const llvm::Instruction *, const llvm::Instruction *>;

/* For optimized code that has its own entry and exit markers. */
DeepCopies add_deep_copies(llvm::Function &code, const Callees &callees,
                           llvm::FunctionAnalysisManager &analyses);

} // namespace iflame

#endif
