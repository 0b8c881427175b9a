#include "wrapper/pass/llvm/variants.h"

#include "wrapper/pass/reach.h"

namespace iflame
{

namespace
{

bool is_call_of_base_variant(const llvm::Instruction &statement)
{
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&statement);
    if (!call)
        return false;
    llvm::StringRef complete = call->getFunction()->getName();
    llvm::StringRef base = call->getCalledOperand()->stripPointerCasts()->getName();
    auto [own, other] = std::mismatch(complete.begin(), complete.end(), base.begin(), base.end());
    return complete.size() == base.size() && own != complete.begin() && own != complete.end() &&
           llvm::StringRef("CDI").contains(own[-1]) && *own == '1' && *other == '2' &&
           std::equal(own + 1, complete.end(), other + 1);
}

bool is_call_of_destructor(const llvm::Instruction &statement)
{
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&statement);
    return call && callee_of(*call) && callee_of(*call)->getName().contains("D2E");
}

} // namespace

bool calls_base_variant(const llvm::Function &code)
{
    return has_prefix(code.getName().str(), {"_Z"}) &&
           llvm::any_of(llvm::instructions(code), is_call_of_base_variant);
}

void inline_base_variant(llvm::Function &code)
{
    if (!calls_base_variant(code) || llvm::count_if(llvm::instructions(code), is_call_of_destructor) < 2)
        return;
    llvm::InlineFunctionInfo unused;
    llvm::InlineFunction(
        llvm::cast<llvm::CallBase>(*llvm::find_if(llvm::instructions(code), is_call_of_base_variant)),
        unused);
}

} // namespace iflame
