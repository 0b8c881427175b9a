/* Keeps the markers of inlined calls from stopping the vectorizer.
 *
 * In a loop that it may take, the calls are added up in registers, and markers after the loop stand for them
 * all. They are in no count until then, so only a loop that must soon end is treated like this. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_LOOPS_H
#define IFLAME_WRAPPER_PASS_LLVM_LOOPS_H

#include "wrapper/pass/llvm/llvm.h"

namespace iflame
{

/* Returns whether that has changed the code. */
bool move_markers_out_of_loops(llvm::Function &code, llvm::FunctionAnalysisManager &analyses);

} // namespace iflame

#endif
