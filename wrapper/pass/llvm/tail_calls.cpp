#include "wrapper/pass/llvm/tail_calls.h"

#include "wrapper/pass/llvm/markers.h"

namespace iflame
{

namespace
{

enum { LONGEST_WAY = 48, USUAL_CALLS_TO_ONE_DEEP = 2000 };

/* All that runs between a call and the function's return. */
struct WayOut {
    struct Step {
        llvm::Instruction *statement; /* an operation, a phi or the return */
        llvm::Value *incoming;        /* for a phi */
    };
    std::vector<llvm::Instruction *> exits; /* markers */
    std::vector<Step> steps;
};

bool is_recursive(const llvm::CallInst &call)
{
    return call.getCalledFunction() == call.getFunction();
}

/* LLVM makes a loop of a recursion even if it adds to the result or the like. */
bool may_follow_tail_call(const llvm::Instruction &statement, const llvm::CallInst &call)
{
    if (llvm::isa<llvm::CastInst, llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ReturnInst>(statement))
        return true;
    return is_recursive(call) && !statement.mayHaveSideEffects() && !statement.isTerminator() &&
           !llvm::isa<llvm::AllocaInst>(statement);
}

std::optional<WayOut> way_out_of(llvm::CallInst &call)
{
    WayOut way;
    llvm::BasicBlock *from = nullptr;
    llvm::Instruction *next = call.getNextNode();
    for (int steps = 0; steps < LONGEST_WAY;) {
        llvm::Instruction *statement = std::exchange(next, next->getNextNode());
        if (statement->isDebugOrPseudoInst() || statement->isLifetimeStartOrEnd() ||
            llvm::isa<llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(statement))
            continue;
        steps++;
        if (marker_in(*statement) == Marker::exit) {
            way.exits.push_back(statement);
        } else if (auto *phi = llvm::dyn_cast<llvm::PHINode>(statement)) {
            way.steps.push_back({phi, phi->getIncomingValueForBlock(from)});
        } else if (llvm::isa<llvm::BranchInst>(statement) && statement->getNumSuccessors() == 1) {
            from = statement->getParent();
            next = &statement->getSuccessor(0)->front();
        } else if (may_follow_tail_call(*statement, call)) {
            way.steps.push_back({statement, nullptr});
            if (statement->isTerminator())
                return way;
        } else {
            break;
        }
    }
    return {};
}

/* A call whose result is dropped for another value cannot be a jump, unless that is an argument that the
 * callee returns. */
bool may_return_result(const llvm::CallInst &call, const WayOut &way)
{
    return is_recursive(call) || !call.use_empty() || call.getFunction()->getReturnType()->isVoidTy() ||
           call.getReturnedArgOperand() ||
           llvm::isa<llvm::UndefValue>(way.steps.back().statement->getOperand(0));
}

/* Puts a test of the depth before the call, which leads to the exit markers, a copy of the call and a return.
 * Returns the copy. */
llvm::Instruction *branch_when_deep(llvm::CallInst &call, const WayOut &way)
{
    llvm::IRBuilder<> builder(&call);
    llvm::Value *is_deep = builder.CreateIsNotNull(add_depth_marker(builder));
    llvm::MDNode *weights =
        llvm::MDBuilder(call.getContext()).createBranchWeights(1, USUAL_CALLS_TO_ONE_DEEP);
    llvm::Instruction *end = llvm::SplitBlockAndInsertIfThen(is_deep, &call, true, weights);
    llvm::ValueToValueMapTy copies;
    auto add_copy = [&](llvm::Instruction *original) {
        llvm::Instruction *copy = original->clone();
        llvm::RemapInstruction(copy, copies, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges);
        builder.SetInsertPoint(end);
        builder.SetCurrentDebugLocation(original->getDebugLoc());
        copies[original] = builder.Insert(copy);
        return copy;
    };
    llvm::for_each(way.exits, add_copy);
    llvm::Instruction *copy = add_copy(&call);
    for (auto [statement, incoming] : way.steps) {
        llvm::Value *copied = incoming && copies.count(incoming) ? &*copies[incoming] : incoming;
        copies[statement] = incoming ? copied : add_copy(statement);
    }
    end->eraseFromParent();
    return copy;
}

} // namespace

DeepCopies add_deep_copies(llvm::Function &code, const Callees &callees,
                           llvm::FunctionAnalysisManager &analyses)
{
    if (code.getFnAttribute("disable-tail-calls").getValueAsBool())
        return DeepCopies();
    std::vector<llvm::CallInst *> far_calls;
    for (llvm::Instruction &statement : llvm::instructions(code)) {
        auto *call = llvm::dyn_cast<llvm::CallInst>(&statement);
        if (call && call->isTailCall() && !call->isMustTailCall() && !call->isInlineAsm() &&
            callees.reach_of(*call) == Reach::anything && !callees.calls_standard_function(*call))
            far_calls.push_back(call);
    }
    std::vector<std::pair<llvm::WeakVH, llvm::CallInst *>> added;
    bool may_loop = false;
    for (llvm::CallInst *call : far_calls) {
        std::optional<WayOut> way = way_out_of(*call);
        if (!way || !may_return_result(*call, *way))
            continue;
        added.emplace_back(branch_when_deep(*call, *way), call);
        may_loop |= is_recursive(*call);
    }
    if (may_loop) {
        analyses.invalidate(code, llvm::PreservedAnalyses::none());
        llvm::TailCallElimPass().run(code, analyses);
    }
    DeepCopies copies;
    for (auto &[copy, call] : added)
        if (copy)
            copies[llvm::cast<llvm::Instruction>(copy)] = call;
    return copies;
}

} // namespace iflame
