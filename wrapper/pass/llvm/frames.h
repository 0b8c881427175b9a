/* Describes an optimized function for the planner. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_FRAMES_H
#define IFLAME_WRAPPER_PASS_LLVM_FRAMES_H

#include "wrapper/pass/body.h"
#include "wrapper/pass/llvm/tail_calls.h"

namespace iflame
{

/* Whether all that the code counts or calls lies within the markers of the function that it is. */
bool has_own_frame(llvm::Function &code, const Callees &callees);

/* The code has one outermost frame. The statements' handles are llvm::Instruction pointers. */
Body describe_body(llvm::Function &code, const Callees &callees, const DeepCopies &deep_copies,
                   llvm::FunctionAnalysisManager &analyses);

} // namespace iflame

#endif
