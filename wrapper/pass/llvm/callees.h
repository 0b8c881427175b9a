/* Tells the reach of LLVM's statements. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_CALLEES_H
#define IFLAME_WRAPPER_PASS_LLVM_CALLEES_H

#include "wrapper/pass/layout.h"
#include "wrapper/pass/llvm/llvm.h"
#include "wrapper/pass/reach.h"

namespace iflame
{

using FinishedFunctions = llvm::DenseMap<const llvm::Function *, Finished>;

/* For the statements of one function. */
class Callees
{
  public:
    Callees(llvm::Function &code, llvm::FunctionAnalysisManager &analyses, const FinishedFunctions &finished);

    Reach reach_of(const llvm::Instruction &statement) const;

    /* Whether the callee is likely to have no block, and so not to store its caller's when it returns. */
    bool calls_uncounted_code(const llvm::CallBase &call) const;

    /* Whether it is known to be counted. */
    bool calls_counted_code(const llvm::CallBase &call) const;

    /* Whether the call is to a function of the C or C++ library that LLVM knows. */
    bool calls_standard_function(const llvm::CallBase &call) const;

  private:
    Reach reach_of_call(const llvm::CallBase &call) const;

    const llvm::TargetLibraryInfo &library_;
    const FinishedFunctions &finished_;
};

bool never_returns(const llvm::Instruction &statement);

/* Nothing for a call that a profile does not show. */
std::optional<Callee> describe_callee(const llvm::CallBase &call);

/* As in a pass_site. */
uint32_t callee_in_site(const llvm::CallBase &call);

} // namespace iflame

#endif
