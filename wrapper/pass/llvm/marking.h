/* The early half of the pass: it chooses the functions to count and gives them markers.
 *
 * The wrapper has clang ask for hooks after inlining, which is an attribute of each function until then. The
 * pass takes that attribute away. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_MARKING_H
#define IFLAME_WRAPPER_PASS_LLVM_MARKING_H

#include "wrapper/pass/function.h"
#include "wrapper/pass/llvm/llvm.h"

namespace iflame
{

/* Before any optimization. */
void mark_module(llvm::Module &module);
bool is_marked(const llvm::Module &module);

/* LLVM splits a coroutine into functions that start, resume and destroy it, and only those can have markers.
 * Returns whether the code was such a part that still lacked them. */
bool mark_coroutine_part(llvm::Function &code);

/* The counted function that this code is, or is a clone of; or null. */
const Function *counted_function(const llvm::Function &code);

/* Without hooks of the program's own, the calls that it has asked for would go to the runtime's, and be
 * counted a second time. */
void divert_hook_calls(llvm::Module &module);

} // namespace iflame

#endif
