#include "wrapper/pass/llvm/nesting.h"

#include "wrapper/pass/llvm/markers.h"

namespace iflame
{

namespace
{

/* A call that only reads comes to no counted code, so the optimizer moves it freely. */
bool needs_one_path(const llvm::Instruction &statement)
{
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&statement);
    return is_any_marker(statement) ||
           (call && !call->onlyReadsMemory() &&
            (!llvm::isa<llvm::IntrinsicInst>(call) || llvm::isa<llvm::MemIntrinsic>(call)));
}

/* Whether the path on which the block is reached matters, before a restore sets another. */
bool depends_on_path(llvm::BasicBlock *first)
{
    for (auto at = llvm::df_begin(first); at != llvm::df_end(first);) {
        auto found = llvm::find_if(**at, needs_one_path);
        if (found == at->end())
            ++at;
        else if (is_restore(*found))
            at.skipChildren();
        else
            return true;
    }
    return false;
}

/* Makes each use outside the block take the original or its copy, whichever has run. */
void join_copies(llvm::BasicBlock *block, llvm::BasicBlock *copy, llvm::ValueToValueMapTy &copies)
{
    for (llvm::BasicBlock *next : llvm::successors(copy))
        for (llvm::PHINode &phi : next->phis())
            phi.addIncoming(phi.getIncomingValueForBlock(block), copy);
    for (llvm::Instruction &original : *block) {
        llvm::SSAUpdater updater;
        updater.Initialize(original.getType(), "");
        updater.AddAvailableValue(block, &original);
        updater.AddAvailableValue(copy, copies[&original]);
        for (llvm::Use &use : llvm::make_early_inc_range(original.uses())) {
            auto *user = llvm::cast<llvm::Instruction>(use.getUser());
            if (user->getParent() != block || llvm::isa<llvm::PHINode>(user))
                updater.RewriteUse(use);
        }
    }
}

void copy_block_for(llvm::BasicBlock *from, llvm::BasicBlock *block)
{
    llvm::ValueToValueMapTy copies;
    llvm::BasicBlock *copy = llvm::CloneBasicBlock(block, copies, "", block->getParent());
    for (llvm::Instruction &statement : *copy)
        if (!llvm::isa<llvm::PHINode>(statement))
            llvm::RemapInstruction(&statement, copies,
                                   llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges);
    for (llvm::BasicBlock *side : {block, copy})
        for (llvm::PHINode &phi : side->phis())
            for (unsigned i = phi.getNumIncomingValues(); i-- > 0;)
                if ((phi.getIncomingBlock(i) == from) == (side == block))
                    phi.removeIncomingValue(i, false);
    from->getTerminator()->replaceSuccessorWith(block, copy);
    join_copies(block, copy, copies);
}

} // namespace

Nesting::Nesting(llvm::Function &code)
{
    /* Only markers that do not nest could need more. */
    size_t copies_left = 4 * code.size();
    while (std::optional<Way> way = walk(code)) {
        if (copies_left-- == 0 || way->second->hasAddressTaken()) {
            code.getContext().emitError("iflame cannot follow the inlined calls in " + code.getName() +
                                        "; compile it with -fno-inline-functions");
            break;
        }
        copy_block_for(way->first, way->second);
    }
}

/* Returns the first way into a block that needs a copy of it. */
std::optional<Nesting::Way> Nesting::walk(llvm::Function &code)
{
    paths_ = {{OUTSIDE, nullptr}};
    children_.clear();
    statement_paths_.clear();
    std::optional<Way> conflict;
    llvm::DenseMap<llvm::BasicBlock *, unsigned> at_start;
    at_start[&code.getEntryBlock()] = OUTSIDE;
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal<llvm::Function *>(&code)) {
        unsigned path = follow(*block, at_start[block]);
        for (llvm::BasicBlock *next : llvm::successors(block))
            if (at_start.try_emplace(next, path).first->second != path && !conflict && depends_on_path(next))
                conflict = {block, next};
    }
    return conflict;
}

/* Returns the path at the block's end. */
unsigned Nesting::follow(llvm::BasicBlock &block, unsigned path)
{
    for (llvm::Instruction &statement : block) {
        if (opens_frame(statement))
            path = child(path, function_of_marker(statement));
        else if (is_restore(statement))
            path = saved_path(statement.getOperand(0));
        statement_paths_[&statement] = path;
        if (closes_frame(statement))
            path = paths_[path].parent;
    }
    return path;
}

unsigned Nesting::child(unsigned parent, const Function *function)
{
    auto [entry, is_new] = children_.try_emplace({parent, function}, paths_.size());
    if (is_new)
        paths_.push_back({parent, function});
    return entry->second;
}

/* Copies of one save all have the same path, and the walk has passed at least one. */
unsigned Nesting::saved_path(llvm::Value *saved) const
{
    llvm::SmallSetVector<llvm::Value *, 4> sources;
    sources.insert(saved);
    for (size_t i = 0; i < sources.size(); i++) {
        auto *source = llvm::dyn_cast<llvm::Instruction>(sources[i]);
        if (source && !is_save(*source))
            sources.insert(source->value_op_begin(), source->value_op_end());
        else if (statement_paths_.count(source))
            return statement_paths_.lookup(source);
    }
    return OUTSIDE;
}

unsigned Nesting::path_of(const llvm::Instruction &statement) const
{
    return statement_paths_.lookup(&statement);
}

} // namespace iflame
