#include "wrapper/pass/llvm/lowering.h"

#include "wrapper/pass/descriptors.h"
#include "wrapper/pass/llvm/assembly.h"
#include "wrapper/pass/llvm/frames.h"
#include "wrapper/pass/llvm/markers.h"
#include "wrapper/pass/llvm/marking.h"
#include "wrapper/pass/planning.h"

namespace iflame
{

namespace
{

/* Link-time optimization joins the assembly of several modules, whose labels must differ. */
uint64_t hash_of(const llvm::Module &module)
{
    std::string key = module.getSourceFileName();
    for (const llvm::GlobalValue &symbol : module.global_values())
        key += " " + symbol.getName().str();
    for (const llvm::Function &code : module)
        key += " " + std::to_string(code.getInstructionCount());
    return llvm::MD5Hash(key);
}

std::vector<llvm::Function *> callees_first(llvm::Module &module)
{
    llvm::SetVector<llvm::Function *> order;
    llvm::CallGraph graph(module);
    for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group)
        for (llvm::CallGraphNode *node : *group)
            if (node->getFunction())
                order.insert(node->getFunction());
    for (llvm::Function &code : module)
        order.insert(&code);
    return {order.begin(), order.end()};
}

Finished survey(llvm::Function &code, const Callees &callees)
{
    llvm::SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> ways_back;
    llvm::FindFunctionBackedges(code, ways_back);
    Finished found = {ways_back.empty() ? Reach::nothing : Reach::time, false};
    for (const llvm::Instruction &statement : llvm::instructions(code))
        found.add(callees.reach_of(statement), never_returns(statement),
                  marker_in(statement) == Marker::entry);
    return found;
}

/* Where the code goes that is to run when a statement has finished. */
llvm::Instruction *place_after(llvm::Instruction *statement)
{
    auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(statement);
    if (!invoke)
        return statement->getNextNode();
    llvm::SplitCriticalEdge(invoke, 0);
    return &*invoke->getNormalDest()->getFirstInsertionPt();
}

llvm::Value *number_for(const Step &step, llvm::Instruction &anchor)
{
    bool is_call = step.anchor->marker == Marker::none && step.snippet.reads & NUMBER;
    if (!is_call)
        return calls_of_entry_marker(anchor);
    /* LLVM's link-time optimizer crashes on an ifunc whose address is taken. */
    llvm::Value *target = llvm::cast<llvm::CallBase>(anchor).getCalledOperand();
    bool is_ifunc = llvm::isa<llvm::GlobalIFunc>(target->stripPointerCastsAndAliases());
    return is_ifunc ? llvm::Constant::getNullValue(target->getType()) : target;
}

void carry_out(const Plan &plan, Assembler &assembler)
{
    llvm::DenseMap<llvm::Instruction *, llvm::Instruction *> places_after;
    for (const Step &step : plan.steps) {
        auto *anchor = static_cast<llvm::Instruction *>(step.anchor->handle);
        if (step.is_after && !places_after.count(anchor))
            places_after[anchor] = place_after(anchor);
        llvm::IRBuilder<> builder(step.is_after ? places_after[anchor] : anchor);
        builder.SetCurrentDebugLocation(anchor->getDebugLoc());
        llvm::Value *number = assembler.add(builder, step.snippet, number_for(step, *anchor));
        if (step.anchor->marker == Marker::depth)
            anchor->replaceAllUsesWith(builder.CreateAnd(number, PASS_BLOCK_IS_DEEP));
    }
}

class Lowering
{
  public:
    Lowering(llvm::Module &module, llvm::FunctionAnalysisManager &analyses)
        : module_(module), analyses_(analyses), hash_(hash_of(module)),
          descriptors_(llvm::utohexstr(hash_) + "_")
    {
    }

    void run()
    {
        for (llvm::Function *code : callees_first(module_))
            if (!code->isDeclaration())
                lower(*code);
        for (llvm::GlobalIFunc &chosen : module_.ifuncs())
            prepare_for(*chosen.getResolverFunction());
        module_.appendModuleInlineAsm(descriptors_.assembly());
    }

  private:
    void lower(llvm::Function &code)
    {
        Callees callees(code, analyses_, finished_);
        Finished found = survey(code, callees);
        if (code.hasAvailableExternallyLinkage() && found.has_block) {
            code.deleteBody();
            return;
        }
        if (found.reach >= Reach::time && is_outlined(linkage_name_of(code)) && is_marked(module_))
            found.add(Reach::nothing, false, true);
        found.is_counted = found.has_block && counted_function(code);
        if (found.has_block)
            lower_markers(code, callees);
        remove_markers(code);
        if (!code.hasAvailableExternallyLinkage())
            finished_[&code] = found;
    }

    void lower_markers(llvm::Function &code, const Callees &callees)
    {
        llvm::EliminateUnreachableBlocks(code);
        if (!has_own_frame(code, callees))
            add_markers(code, nullptr);
        Body body = describe_body(code, callees, add_deep_copies(code, callees, analyses_), analyses_);
        if (is_outlined(linkage_name_of(code)))
            body.layout.note_outlined();
        Assembler assembler(code, static_cast<unsigned>((hash_ + finished_.size()) % INT32_MAX));
        Plan plan = make_plan(body, assembler.machine());
        carry_out(plan, assembler);
        BuilderAtStart builder(code);
        assembler.add(builder, assembler.machine().enter(descriptors_.add(body.layout, linkage_name_of(code)),
                                                         plan.entry));
        assembler.finish();
        code.removeFnAttr(llvm::Attribute::AlwaysInline);
        code.addFnAttr(llvm::Attribute::NoInline);
    }

    /* A resolver may run before the thread-local position exists. */
    void prepare_for(llvm::Function &resolver)
    {
        if (finished_.lookup(&resolver).reach < Reach::counted)
            return;
        BuilderAtStart builder(resolver);
        auto *prepare = llvm::cast<llvm::Function>(
            module_.getOrInsertFunction(PASS_SYMBOL_PREFIX "prepare", builder.getVoidTy()).getCallee());
        prepare->setVisibility(llvm::GlobalValue::HiddenVisibility);
        builder.CreateCall(prepare);
    }

    llvm::Module &module_;
    llvm::FunctionAnalysisManager &analyses_;
    uint64_t hash_;
    Descriptors descriptors_;
    FinishedFunctions finished_;
};

} // namespace

void lower_module(llvm::Module &module, llvm::FunctionAnalysisManager &analyses)
{
    Lowering(module, analyses).run();
}

} // namespace iflame
