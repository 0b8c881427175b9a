/* The plugin for clang: puts the two halves of the pass into LLVM's pipeline. Both run at compile time, even
 * under LTO, since only lld could load the plugin at link time. */
#include "wrapper/pass/llvm/loops.h"
#include "wrapper/pass/llvm/lowering.h"
#include "wrapper/pass/llvm/marking.h"
#include "wrapper/settings/selection.h"

namespace
{

/* Each is NAME or NAME=VALUE, as in selection.h. */
llvm::cl::list<std::string> options(PASS_LLVM_OPTION, llvm::cl::desc("An option of iflame's pass"));

/* The action returns whether it has changed the code. */
template <typename Unit, bool (*action)(Unit &, llvm::AnalysisManager<Unit> &)>
struct Pass : llvm::PassInfoMixin<Pass<Unit, action>> {
    static llvm::PreservedAnalyses run(Unit &unit, llvm::AnalysisManager<Unit> &analyses)
    {
        return action(unit, analyses) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
    }

    static bool isRequired()
    {
        return true;
    }
};

bool mark(llvm::Module &module, llvm::ModuleAnalysisManager &)
{
    for (llvm::StringRef option : options) {
        auto [name, value] = option.split('=');
        if (!selection_take_option(name.str().c_str(), value.data()))
            module.getContext().emitError("iflame's pass has no option " + name);
    }
    iflame::mark_module(module);
    return true;
}

bool mark_coroutine_part(llvm::Function &code, llvm::FunctionAnalysisManager &)
{
    return iflame::mark_coroutine_part(code);
}

/* Some versions of LLVM do this later under -O0, or leave it to ThinLTO. */
bool split_coroutines(llvm::Module &module, llvm::ModuleAnalysisManager &analyses)
{
    if (llvm::none_of(module, [](llvm::Function &code) { return code.isPresplitCoroutine(); }))
        return false;
    llvm::ModulePassManager passes;
    iflame::add_for_module(passes, llvm::CoroEarlyPass());
    passes.addPass(llvm::createModuleToPostOrderCGSCCPassAdaptor(llvm::CoroSplitPass()));
    iflame::add_for_module(passes, llvm::CoroCleanupPass());
    passes.run(module, analyses);
    return true;
}

bool lower(llvm::Module &module, llvm::ModuleAnalysisManager &analyses)
{
    if (selection_keeps_hooks())
        iflame::divert_hook_calls(module);
    iflame::lower_module(module,
                         analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager());
    return true;
}

/* A call that is not inlined now also costs the look-up of a block: about 20 instructions, of 5 points each.
 * A limit that the user has set stays. */
void raise_inlining_limits()
{
    enum { COST_OF_LOOK_UP = 100 };
    for (const char *name : {"inlinedefault-threshold", "inlinehint-threshold"}) {
        auto *limit = static_cast<llvm::cl::opt<int> *>(llvm::cl::getRegisteredOptions().lookup(name));
        if (limit && limit->getNumOccurrences() == 0)
            limit->setValue(limit->getDefault().getValue() + COST_OF_LOOK_UP);
    }
}

using CoroutinePass = Pass<llvm::Function, mark_coroutine_part>;
using LoopPass = Pass<llvm::Function, iflame::move_markers_out_of_loops>;

/* The callbacks' last parameters vary with LLVM's version. */
void add_passes(llvm::PassBuilder &builder)
{
    raise_inlining_limits();
    builder.registerPipelineStartEPCallback(
        [](llvm::ModulePassManager &passes, auto...) { passes.addPass(Pass<llvm::Module, mark>()); });
    builder.registerPeepholeEPCallback(
        [](llvm::FunctionPassManager &passes, auto...) { passes.addPass(CoroutinePass()); });
    builder.registerVectorizerStartEPCallback(
        [](llvm::FunctionPassManager &passes, auto...) { passes.addPass(LoopPass()); });
    builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager &passes, auto...) {
        passes.addPass(Pass<llvm::Module, split_coroutines>());
        llvm::FunctionPassManager last_chances;
        last_chances.addPass(CoroutinePass());
        last_chances.addPass(LoopPass()); /* ThinLTO vectorizes only at link time */
        last_chances.addPass(llvm::EntryExitInstrumenterPass(true));
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(last_chances)));
        passes.addPass(Pass<llvm::Module, lower>());
    });
}

} // namespace

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "iflame", "", add_passes};
}
