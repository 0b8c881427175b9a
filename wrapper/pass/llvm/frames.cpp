#include "wrapper/pass/llvm/frames.h"

#include "wrapper/pass/llvm/markers.h"
#include "wrapper/pass/llvm/marking.h"
#include "wrapper/pass/llvm/nesting.h"

namespace iflame
{

namespace
{

bool is_required_tail_call(const llvm::Instruction &statement)
{
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&statement);
    return call && call->isMustTailCall();
}

/* clang says of a virtual function that its address does not matter, and the virtual table may be elsewhere.
 */
bool may_be_called_through_pointer(const llvm::Function &code)
{
    static const llvm::Regex constructor_or_destructor("^_Z.*[CD][12][EI]");
    return code.hasAddressTaken() || (!code.hasLocalLinkage() && code.hasGlobalUnnamedAddr() &&
                                      !constructor_or_destructor.match(code.getName()));
}

bool is_in(const llvm::DILocation &location, const Function &function)
{
    const llvm::DISubprogram *source = location.getScope()->getSubprogram();
    return source->getLine() == function.line && source->getName() == function.source_name;
}

class Describer
{
  public:
    Describer(llvm::Function &code, const Callees &callees, const DeepCopies &deep_copies,
              llvm::FunctionAnalysisManager &analyses)
        : code_(code), callees_(callees), deep_copies_(deep_copies), analyses_(analyses), nesting_(code),
          body_(nesting_.paths().at(1).function)
    {
    }

    Body run()
    {
        for (const Nesting::Path &path : nesting_.paths())
            frames_.push_back(path.parent == Nesting::OUTSIDE
                                  ? 0
                                  : body_.layout.child(frames_[path.parent], path.function));
        for (llvm::BasicBlock &block : code_)
            indexes_.try_emplace(&block, indexes_.size());
        for (llvm::BasicBlock &block : code_)
            body_.blocks.push_back(describe(block));

        analyses_.invalidate(code_, llvm::PreservedAnalyses::none());
        llvm::CycleInfo cycles;
        cycles.compute(code_);
        for (const llvm::Cycle *cycle : cycles.toplevel_cycles())
            if (add_cycles(*cycle))
                body_.outermost_loops.push_back(members_of(*cycle));
        body_.may_have_checking_callers =
            !code_.hasLocalLinkage() || code_.hasAddressTaken() || code_.hasOptNone();
        body_.may_be_called_through_pointer = may_be_called_through_pointer(code_);
        return std::move(body_);
    }

  private:
    static bool is_in_outlined_code(const llvm::DILocation &at)
    {
        const llvm::DISubprogram *source = at.getScope()->getSubprogram();
        return is_outlined(source->getName().str()) || is_outlined(source->getLinkageName().str());
    }

    /* What was inlined without being counted has the line of its call. */
    SourceLines lines_of(const llvm::Instruction &statement, unsigned frame) const
    {
        SourceLines lines;
        for (const llvm::DILocation *at = statement.getDebugLoc(); at && frame != PASS_NONE;
             at = at->getInlinedAt()) {
            const Frame &open = body_.layout.frames()[frame];
            if (open.function ? is_in(*at, *open.function) : is_in_outlined_code(*at)) {
                lines.push_back({at->getFile() ? full_path(*at->getFile()) : "", at->getLine()});
                frame = open.parent;
            }
        }
        return lines;
    }

    /* An entry marker lies within the call that it begins. */
    unsigned inlined_call(const llvm::Instruction &marker, unsigned frame)
    {
        SourceLines lines = lines_of(marker, frame);
        return body_.layout.call(body_.layout.frames()[frame].parent,
                                 {lines.begin() + !lines.empty(), lines.end()}, {frame, "", false});
    }

    Statement describe(llvm::Instruction &statement)
    {
        if (const auto *array = llvm::dyn_cast<llvm::AllocaInst>(&statement);
            array && !array->isStaticAlloca())
            body_.layout.note_dynamic_stack();
        const llvm::Instruction *original = deep_copies_.lookup(&statement);
        Statement described = {&statement, frames_[nesting_.path_of(original ? *original : statement)],
                               marker_in(statement), callees_.reach_of(statement)};
        described.is_sum = calls_of_entry_marker(statement) != nullptr;
        if (described.marker == Marker::entry && described.frame != 0)
            described.call = inlined_call(statement, described.frame);
        described.is_branch = statement.isTerminator() && statement.getNumSuccessors() > 1 &&
                              !llvm::isa<llvm::InvokeInst>(statement);
        const auto *call = llvm::dyn_cast<llvm::CallBase>(&statement);
        if (call && described.reach != Reach::nothing) {
            if (std::optional<Callee> callee = describe_callee(*call))
                described.call =
                    body_.layout.call(described.frame, lines_of(statement, described.frame), *callee);
            described.callee = callee_in_site(*call);
            described.calls_counted_code = callees_.calls_counted_code(*call);
            described.never_returns = never_returns(statement);
            described.calls_uncounted_code = callees_.calls_uncounted_code(*call);
            described.is_required_tail_call = is_required_tail_call(statement);
            described.is_deep_copy = original != nullptr;
            body_.is_jump_target |= described.callee == PASS_RETURNS_TWICE;
        }
        return described;
    }

    BasicBlock describe(llvm::BasicBlock &block)
    {
        BasicBlock described;
        for (llvm::Instruction &statement : block)
            if (Statement next = describe(statement);
                next.marker != Marker::none || next.reach != Reach::nothing || next.is_branch)
                described.statements.push_back(next);
        for (llvm::BasicBlock *next : llvm::successors(&block))
            described.edges.push_back({indexes_[next], next->isLandingPad(), next->isLandingPad()});
        return described;
    }

    /* Null if gotos have tangled it. */
    const llvm::Loop *loop_of(const llvm::Cycle &cycle)
    {
        return cycle.isReducible()
                   ? analyses_.getResult<llvm::LoopAnalysis>(code_).getLoopFor(cycle.getHeader())
                   : nullptr;
    }

    bool is_brief(const llvm::Cycle &cycle)
    {
        const llvm::Loop *loop = loop_of(cycle);
        if (!loop || cycle.getNumChildren() > 0)
            return false;
        unsigned rounds =
            analyses_.getResult<llvm::ScalarEvolutionAnalysis>(code_).getSmallConstantMaxTripCount(loop);
        return rounds > 0 && rounds <= MOST_BRIEF_ROUNDS;
    }

    /* Numbers it after those within it. Returns false if it is brief. */
    bool add_cycles(const llvm::Cycle &cycle) // NOLINT(misc-no-recursion): as deep as the loops
    {
        if (is_brief(cycle))
            return false;
        for (const llvm::Cycle *inner : cycle.children())
            add_cycles(*inner);
        for (llvm::BasicBlock *block : cycle.blocks())
            body_.blocks[indexes_[block]].cycles.push_back(cycle_count_);
        cycle_count_++;
        return true;
    }

    std::vector<LoopMember> members_of(const llvm::Cycle &cycle)
    {
        const llvm::DominatorTree &dominators = analyses_.getResult<llvm::DominatorTreeAnalysis>(code_);
        llvm::SmallVector<llvm::BasicBlock *> latches;
        if (const llvm::Loop *loop = loop_of(cycle))
            loop->getLoopLatches(latches);
        std::vector<LoopMember> members;
        for (llvm::BasicBlock *block : cycle.blocks()) {
            auto is_behind = [&](llvm::BasicBlock *latch) { return dominators.dominates(block, latch); };
            members.push_back({indexes_[block], !latches.empty() && llvm::all_of(latches, is_behind)});
        }
        return members;
    }

    llvm::Function &code_;
    const Callees &callees_;
    const DeepCopies &deep_copies_;
    llvm::FunctionAnalysisManager &analyses_;
    Nesting nesting_;
    Body body_;
    std::vector<unsigned> frames_; /* by path */
    llvm::DenseMap<const llvm::BasicBlock *, size_t> indexes_;
    unsigned cycle_count_ = 0;
};

} // namespace

/* What a call with musttail leads to may have been inlined, after the exit marker. */
bool has_own_frame(llvm::Function &code, const Callees &callees)
{
    const Function *own = counted_function(code);
    if (!own)
        return false;
    Nesting nesting(code);
    return llvm::none_of(llvm::instructions(code), [&](const llvm::Instruction &statement) {
        unsigned path = nesting.path_of(statement);
        if (marker_in(statement) == Marker::entry)
            return nesting.paths()[path].parent == Nesting::OUTSIDE && function_of_marker(statement) != own;
        return path == Nesting::OUTSIDE && callees.reach_of(statement) >= Reach::counted &&
               !is_required_tail_call(statement);
    });
}

Body describe_body(llvm::Function &code, const Callees &callees, const DeepCopies &deep_copies,
                   llvm::FunctionAnalysisManager &analyses)
{
    return Describer(code, callees, deep_copies, analyses).run();
}

} // namespace iflame
