/* LLVM's own headers, and what differs between its versions. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_LLVM_H
#define IFLAME_WRAPPER_PASS_LLVM_LLVM_H

#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Coroutines/CoroCleanup.h>
#include <llvm/Transforms/Coroutines/CoroEarly.h>
#include <llvm/Transforms/Coroutines/CoroSplit.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/EntryExitInstrumenter.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#if LLVM_VERSION_MAJOR >= 17
#include <llvm/IR/AttributeMask.h>
#endif
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace iflame
{

/* Adds a pass that LLVM has had both for functions and for modules. */
template <typename Pass> void add_for_module(llvm::ModulePassManager &passes, Pass pass)
{
#if LLVM_VERSION_MAJOR >= 15
    passes.addPass(std::move(pass));
#else
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(pass)));
#endif
}

/* Takes back what `const` and `pure` have said of a function or a call. */
template <typename FunctionOrCall> void forget_purity(FunctionOrCall &subject)
{
    llvm::AttributeMask purity;
#if LLVM_VERSION_MAJOR >= 16
    purity.addAttribute(llvm::Attribute::Memory);
#else
    purity.addAttribute(llvm::Attribute::ReadNone).addAttribute(llvm::Attribute::ReadOnly);
#endif
    subject.removeFnAttrs(purity);
}

inline llvm::PointerType *byte_pointer_type(llvm::LLVMContext &context)
{
#if LLVM_VERSION_MAJOR >= 17
    return llvm::PointerType::getUnqual(context);
#else
    return llvm::Type::getInt8PtrTy(context);
#endif
}

/* Where a function's own code starts: after its fixed variables. */
inline llvm::Instruction *start_of(llvm::Function &code)
{
    return &*llvm::find_if(code.getEntryBlock(),
                           [](llvm::Instruction &first) { return !llvm::isa<llvm::AllocaInst>(first); });
}

/* A builder for that place, at the line where the function's body begins. */
struct BuilderAtStart : llvm::IRBuilder<> {
    explicit BuilderAtStart(llvm::Function &code) : llvm::IRBuilder<>(start_of(code))
    {
        llvm::DISubprogram *source = code.getSubprogram();
        SetCurrentDebugLocation(
            source ? llvm::DILocation::get(code.getContext(), source->getScopeLine(), 0, source) : nullptr);
    }

    llvm::AllocaInst *add_variable(llvm::Type *type)
    {
        llvm::BasicBlock *entry = GetInsertBlock();
        return llvm::IRBuilder<>(entry, entry->begin()).CreateAlloca(type);
    }
};

/* Null unless the call is to a function by name, perhaps through an alias. */
inline const llvm::Function *callee_of(const llvm::CallBase &call)
{
    return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

inline std::string full_path(const llvm::DIFile &file)
{
    bool stands_alone = llvm::sys::path::is_absolute(file.getFilename()) || file.getDirectory().empty();
    return (stands_alone ? "" : file.getDirectory().str() + "/") + file.getFilename().str();
}

/* The name of a function's symbol. */
inline std::string linkage_name_of(const llvm::Function &code)
{
    return llvm::GlobalValue::dropLLVMManglingEscape(code.getName()).str();
}

inline bool is_for_aarch64(const llvm::Module &module)
{
    return llvm::Triple(module.getTargetTriple()).getArch() == llvm::Triple::aarch64;
}

} // namespace iflame

#endif
