/* The markers of wrapper/pass/body.h under LLVM.
 *
 * Each is a call of an intrinsic that the inliner takes to cost nothing, with an attribute that says
 * what it stands for. To the optimizer they all use one piece of memory that nothing else can see: think of
 * it as holding the open frame. So they stay in order, and a walk through the code finds each statement's
 * frame.
 *
 * An exception passes no exit markers. So a function with landing pads, counted or not, *saves* the open
 * frame at its start, and *restores* it at each pad. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_MARKERS_H
#define IFLAME_WRAPPER_PASS_LLVM_MARKERS_H

#include "wrapper/pass/body.h"
#include "wrapper/pass/llvm/llvm.h"

namespace iflame
{

Marker marker_in(const llvm::Instruction &statement);
bool is_save(const llvm::Instruction &statement);
bool is_restore(const llvm::Instruction &statement); /* its first operand comes from a save */
bool is_any_marker(const llvm::Instruction &statement);

/* Whether the marker begins or ends a call, if only to say where a sum belongs. A sum does both. */
bool opens_frame(const llvm::Instruction &statement);
bool closes_frame(const llvm::Instruction &statement);
const Function *function_of_marker(const llvm::Instruction &marker); /* that opens a frame */

/* The number of whole calls that an entry marker stands for, or null if it is a single entry. */
llvm::Value *calls_of_entry_marker(const llvm::Instruction &marker);

/* The calls were made by way of `callers`, outermost first. */
void add_sum_marker(llvm::IRBuilder<> &builder, const std::vector<const Function *> &callers,
                    const Function *function, llvm::Value *calls);

llvm::Value *add_depth_marker(llvm::IRBuilder<> &builder);

/* Puts in the entry marker and the exit markers. `function` is null if the code is not counted itself. A call
 * with musttail comes after the exit, since it takes its caller's place. */
void add_markers(llvm::Function &code, const Function *function);

/* The restores come first, while the code has only its own landing pads. Call add_save() just before the
 * function gets its entry marker, or once it is known to get none. */
void add_restores(llvm::Function &code);
void add_save(llvm::Function &code);

void remove_markers(llvm::Function &code);

} // namespace iflame

#endif
