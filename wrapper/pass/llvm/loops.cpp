#include "wrapper/pass/llvm/loops.h"

#include "wrapper/pass/llvm/markers.h"

namespace iflame
{

namespace
{

/* The calls that are open, outermost first, since a round of the loop began. */
using OpenCalls = std::vector<const Function *>;

struct Entry {
    llvm::Instruction *marker;
    OpenCalls callers;
};

struct Candidate {
    std::vector<Entry> entries;
    std::vector<llvm::Instruction *> markers; /* exits too */
};

/* Arithmetic such as a sine may have a vector form. */
bool stops_vectorizer(const llvm::Instruction &statement)
{
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&statement))
        return is_any_marker(statement) || call->isInlineAsm() || call->mayThrow() ||
               (llvm::isa<llvm::IntrinsicInst>(call)
                    ? llvm::isa<llvm::MemIntrinsic>(call) || !call->willReturn()
                    : !call->doesNotAccessMemory());
    return statement.isVolatile() || statement.isAtomic();
}

/* Returns false if the loop must keep its markers. */
bool take_statement(llvm::Instruction &statement, OpenCalls &open, Candidate &found)
{
    Marker marker = marker_in(statement);
    if (marker == Marker::none || calls_of_entry_marker(statement))
        return !stops_vectorizer(statement);
    found.markers.push_back(&statement);
    if (marker == Marker::exit) {
        if (open.empty())
            return false;
        open.pop_back();
        return true;
    }
    const Function *function = function_of_marker(statement);
    found.entries.push_back({&statement, open});
    open.push_back(function);
    return !(function->flags & PASS_FUNCTION_TIMED);
}

/* A loop may be entered or left within a call, which then has a marker outside it. */
std::optional<Candidate> find_markers(llvm::Loop &loop, llvm::LoopInfo &loops)
{
    Candidate found;
    std::map<llvm::BasicBlock *, OpenCalls> at_start = {{loop.getHeader(), {}}, {loop.getExitBlock(), {}}};
    llvm::LoopBlocksRPO blocks(&loop);
    blocks.perform(&loops);
    for (llvm::BasicBlock *block : blocks) {
        OpenCalls open = at_start[block];
        for (llvm::Instruction &statement : *block)
            if (!take_statement(statement, open, found))
                return {};
        for (llvm::BasicBlock *next : llvm::successors(block))
            if (at_start.try_emplace(next, open).first->second != open)
                return {};
    }
    return found.entries.empty() ? std::nullopt : std::optional(found);
}

class Mover
{
  public:
    Mover(llvm::Function &code, llvm::FunctionAnalysisManager &analyses)
        : code_(code), loops_(analyses.getResult<llvm::LoopAnalysis>(code)),
          dominators_(analyses.getResult<llvm::DominatorTreeAnalysis>(code)),
          evolution_(analyses.getResult<llvm::ScalarEvolutionAnalysis>(code))
    {
    }

    bool run()
    {
        bool has_changed = false;
        for (llvm::Loop *loop : loops_.getLoopsInPreorder()) {
            if (!loop->isInnermost() || !loop->getExitingBlock() || !loop->getExitBlock())
                continue;
            std::optional<Candidate> found = find_markers(*loop, loops_);
            if (!found || !ends_soon(*loop))
                continue;
            has_changed = true;
            llvm::simplifyLoop(loop, &dominators_, &loops_, &evolution_, nullptr, nullptr, false);
            if (loop->isLoopSimplifyForm() && loop->isInnermost())
                move_out(*loop, *found);
        }
        llvm::PromoteMemToReg(sums_, dominators_);
        return has_changed;
    }

  private:
    /* Memory has an end. */
    bool steps_through_memory(const llvm::Loop &loop, llvm::Instruction &statement)
    {
        llvm::Value *address = llvm::getLoadStorePointerOperand(&statement);
        const auto *steps =
            address ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution_.getSCEV(address)) : nullptr;
        return steps && steps->getLoop() == &loop;
    }

    bool ends_soon(const llvm::Loop &loop)
    {
        const llvm::SCEV *repeats = evolution_.getBackedgeTakenCount(&loop);
        if (llvm::isa<llvm::SCEVCouldNotCompute>(repeats))
            return false;
        return has_few_rounds(loop) || llvm::any_of(loop.blocks(), [&](llvm::BasicBlock *block) {
                   return llvm::any_of(*block, [&](llvm::Instruction &statement) {
                       return steps_through_memory(loop, statement);
                   });
               });
    }

    bool has_few_rounds(const llvm::Loop &loop)
    {
        const auto *most =
            llvm::dyn_cast<llvm::SCEVConstant>(evolution_.getConstantMaxBackedgeTakenCount(&loop));
        return most && most->getAPInt().ult(UINT32_MAX);
    }

    /* A test at the top of the loop is run once more than what follows it. */
    llvm::Value *rounds_of(const llvm::Loop &loop, const llvm::Instruction &marker)
    {
        llvm::Type *type = marker.getType();
        const llvm::SCEV *rounds =
            evolution_.getTruncateOrZeroExtend(evolution_.getBackedgeTakenCount(&loop), type);
        if (dominators_.dominates(marker.getParent(), loop.getExitingBlock()))
            rounds = evolution_.getAddExpr(rounds, evolution_.getOne(type));
#if LLVM_VERSION_MAJOR >= 22
        llvm::SCEVExpander expander(evolution_, "iflame", false);
#else
        llvm::SCEVExpander expander(evolution_, code_.getParent()->getDataLayout(), "iflame", false);
#endif
        return expander.expandCodeFor(rounds, type, loop.getLoopPreheader()->getTerminator());
    }

    /* The sum is narrow if it can be, for the vectorizer. */
    llvm::Value *add_up_in_register(const llvm::Loop &loop, llvm::Instruction &marker,
                                    llvm::IRBuilder<> &after)
    {
        llvm::Type *type = has_few_rounds(loop) ? after.getInt32Ty() : after.getInt64Ty();
        llvm::AllocaInst *sum = sums_.emplace_back(BuilderAtStart(code_).add_variable(type));
        llvm::IRBuilder<>(loop.getLoopPreheader()->getTerminator())
            .CreateStore(llvm::ConstantInt::get(type, 0), sum);
        llvm::IRBuilder<> within(&marker);
        within.CreateStore(within.CreateAdd(within.CreateLoad(type, sum), llvm::ConstantInt::get(type, 1)),
                           sum);
        return after.CreateZExt(after.CreateLoad(type, sum), after.getInt64Ty());
    }

    void move_out(const llvm::Loop &loop, const Candidate &found)
    {
        llvm::IRBuilder<> after(&*loop.getExitBlock()->getFirstInsertionPt());
        for (auto &[marker, callers] : found.entries) {
            bool runs_each_round = dominators_.dominates(marker->getParent(), loop.getLoopLatch());
            llvm::Value *calls =
                runs_each_round ? rounds_of(loop, *marker) : add_up_in_register(loop, *marker, after);
            after.SetCurrentDebugLocation(marker->getDebugLoc());
            add_sum_marker(after, callers, function_of_marker(*marker), calls);
        }
        for (llvm::Instruction *marker : found.markers)
            marker->eraseFromParent();
    }

    llvm::Function &code_;
    llvm::LoopInfo &loops_;
    llvm::DominatorTree &dominators_;
    llvm::ScalarEvolution &evolution_;
    std::vector<llvm::AllocaInst *> sums_;
};

} // namespace

bool move_markers_out_of_loops(llvm::Function &code, llvm::FunctionAnalysisManager &analyses)
{
    return !code.hasOptNone() && llvm::any_of(llvm::instructions(code), is_any_marker) &&
           Mover(code, analyses).run();
}

} // namespace iflame
