/* The late half of the pass: once the optimizer has finished, it turns markers into counters and timers, and
 * gives each call its slot.
 *
 * It does so for link-time optimization too, since GNU ld, gold and mold cannot load a pass. A function that
 * has been lowered is not inlined any more. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_LOWERING_H
#define IFLAME_WRAPPER_PASS_LLVM_LOWERING_H

#include "wrapper/pass/llvm/llvm.h"

namespace iflame
{

void lower_module(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

} // namespace iflame

#endif
