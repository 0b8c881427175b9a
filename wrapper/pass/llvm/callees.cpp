#include "wrapper/pass/llvm/callees.h"

#include "runtime/pass_abi.h"
#include "wrapper/pass/function.h"
#include "wrapper/settings/selection.h"

namespace iflame
{

namespace
{

/* LLVM calls a library for some operations only once the pass has run. */
Reach reach_of_operation(const llvm::Instruction &statement)
{
    bool is_arithmetic =
        statement.isIntDivRem() || (statement.isBinaryOp() && statement.getType()->isFloatingPointTy());
    bool is_emulated = is_arithmetic && statement.getType()->getScalarSizeInBits() > WIDEST_IN_HARDWARE;
    return is_emulated || statement.getOpcode() == llvm::Instruction::FRem ? Reach::time : Reach::nothing;
}

Reach reach_of_intrinsic(const llvm::IntrinsicInst &call)
{
    if (const auto *copy = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
        const auto *length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
        bool is_brief = length && length->getValue().ule(LARGEST_BRIEF_COPY);
        return is_brief ? Reach::nothing : reach_of_standard("memcpy", false);
    }
    std::string name = call.getCalledFunction()->getName().drop_front(strlen("llvm.")).str();
    if (has_prefix(name, {"eh.sjlj.setjmp", "eh.sjlj.longjmp"}))
        return Reach::anything;
    bool is_library_arithmetic =
        call.getType()->isFPOrFPVectorTy() && has_prefix(name, {"sin", "cos", "tan", "asin", "acos", "atan",
                                                                "pow", "exp.", "exp2", "exp10", "log"});
    return is_library_arithmetic ? Reach::time : Reach::nothing;
}

/* The function that an intrinsic such as llvm.sin.f32 becomes a call of, or "" if that is not known. */
std::string library_name_of(const llvm::IntrinsicInst &call)
{
    std::string name = call.getCalledFunction()->getName().split('.').second.split('.').first.str();
    if (llvm::isa<llvm::MemIntrinsic>(call))
        return name;
    const llvm::Type *type = call.getType();
    return name == "powi" ? "" : type->isDoubleTy() ? name : type->isFloatTy() ? name + "f" : "";
}

std::string name_of_callee(const llvm::CallBase &call)
{
    if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call))
        return library_name_of(*intrinsic);
    return callee_of(call) ? linkage_name_of(*callee_of(call)) : "";
}

/* It becomes a few instructions. */
bool is_brief_comparison(const llvm::CallBase &call, const std::string &name)
{
    if ((name != "memcmp" && name != "bcmp") || call.arg_size() != 3 || call.isNoBuiltin() ||
        call.getFunction()->hasOptNone())
        return false;
    const auto *length = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(2));
    return length && length->getValue().ule(LARGEST_BRIEF_COMPARISON);
}

bool does_arithmetic(const llvm::CallBase &call)
{
    return call.getType()->isFloatingPointTy() ||
           (call.arg_size() && call.getArgOperand(0)->getType()->isFloatingPointTy());
}

bool calls_function_named(const llvm::Function &code, const char *name)
{
    const llvm::Function *callee = code.getParent()->getFunction(name);
    return callee && llvm::any_of(callee->users(), [&](const llvm::User *user) {
               const auto *statement = llvm::dyn_cast<llvm::Instruction>(user);
               return statement && statement->getFunction() == &code;
           });
}

} // namespace

Callees::Callees(llvm::Function &code, llvm::FunctionAnalysisManager &analyses,
                 const FinishedFunctions &finished)
    : library_(analyses.getResult<llvm::TargetLibraryAnalysis>(code)), finished_(finished)
{
}

Reach Callees::reach_of(const llvm::Instruction &statement) const
{
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&statement);
    if (!call)
        return reach_of_operation(statement);
    if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(call))
        return reach_of_intrinsic(*intrinsic);
    const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
    if (!assembly)
        return reach_of_call(*call);
    bool touches_memory = llvm::StringRef(assembly->getConstraintString()).contains("~{memory}");
    auto calls = [&](const char *name) { return calls_function_named(*call->getFunction(), name); };
    return touches_memory && llvm::isa<llvm::CallInst>(call)
               ? reach_of_assembly(std::string(assembly->getAsmString()), calls)
               : Reach::nothing;
}

Reach Callees::reach_of_call(const llvm::CallBase &call) const
{
    const llvm::Function *callee = callee_of(call);
    const auto *symbol = llvm::dyn_cast<llvm::GlobalValue>(call.getCalledOperand()->stripPointerCasts());
    if (!callee || !symbol)
        return Reach::anything;
    if (calls_standard_function(call))
        return does_arithmetic(call) ? Reach::time
                                     : reach_of_standard(linkage_name_of(*callee), call.onlyReadsMemory());
    auto finished = finished_.find(callee);
    if (finished != finished_.end() && symbol->hasExactDefinition() && symbol->isDSOLocal())
        return std::max(finished->second.reach, Reach::time);
    /* The linker may take another object's copy, which does the same but may have been compiled otherwise. */
    if (finished != finished_.end() && callee->hasComdat() && finished->second.reach <= Reach::library)
        return Reach::library;
    if (call.onlyReadsMemory() && call.doesNotThrow() && call.willReturn())
        return Reach::time;
    return reach_of_unknown(linkage_name_of(*callee));
}

bool Callees::calls_uncounted_code(const llvm::CallBase &call) const
{
    const llvm::Function *callee = callee_of(call);
    if (!callee || callee->isIntrinsic())
        return false;
    auto finished = finished_.find(callee);
    if (finished != finished_.end())
        return !finished->second.has_block;
    std::string name = linkage_name_of(*callee);
    return reach_of_call(call) == Reach::library || selection_excludes_name(name.c_str()) ||
           (callee->isDeclaration() && (calls_standard_function(call) || is_for_threads(name)) &&
            callee_in_site(call) != PASS_RETURNS_TWICE);
}

bool Callees::calls_counted_code(const llvm::CallBase &call) const
{
    return finished_.lookup(callee_of(call)).is_counted;
}

bool Callees::calls_standard_function(const llvm::CallBase &call) const
{
    const llvm::Function *callee = callee_of(call);
    llvm::LibFunc known;
    return callee && callee->isDeclarationForLinker() && library_.getLibFunc(*callee, known) &&
           library_.has(known);
}

bool never_returns(const llvm::Instruction &statement)
{
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&statement);
    return call && call->doesNotReturn();
}

uint32_t callee_in_site(const llvm::CallBase &call)
{
    if (call.hasFnAttr(llvm::Attribute::ReturnsTwice) ||
        call.getIntrinsicID() == llvm::Intrinsic::eh_sjlj_setjmp)
        return PASS_RETURNS_TWICE;
    return callee_of(call) ? hash_of_name(name_of_callee(call)) : 0;
}

std::optional<Callee> describe_callee(const llvm::CallBase &call)
{
    const llvm::Function *callee = callee_of(call);
    std::string name = name_of_callee(call);
    if (call.isInlineAsm() || is_brief_comparison(call, name) || (callee && name.empty()) ||
        !is_programs_call(name))
        return {};
    return Callee{PASS_NONE, name, callee && callee->hasLocalLinkage(),
                  callee && selection_excludes_name(name.c_str())};
}

} // namespace iflame
