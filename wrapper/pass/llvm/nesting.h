/* Finds the counted calls that are open at each statement of a function, by following its markers. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_NESTING_H
#define IFLAME_WRAPPER_PASS_LLVM_NESTING_H

#include "wrapper/pass/function.h"
#include "wrapper/pass/llvm/llvm.h"

namespace iflame
{

class Nesting
{
  public:
    /* Paths of open calls are numbered, each after its parent. */
    struct Path {
        unsigned parent;
        const Function *function;
    };
    enum : unsigned { OUTSIDE = 0 }; /* of all calls */

    /* The optimizer may have merged calls from several paths, such as those that throw. They are parted
     * again, so this can change the code. */
    explicit Nesting(llvm::Function &code);

    const std::vector<Path> &paths() const
    {
        return paths_;
    }

    /* A marker is within its own call. */
    unsigned path_of(const llvm::Instruction &statement) const;

  private:
    using Way = std::pair<llvm::BasicBlock *, llvm::BasicBlock *>;

    std::optional<Way> walk(llvm::Function &code);
    unsigned follow(llvm::BasicBlock &block, unsigned path);
    unsigned child(unsigned parent, const Function *function);
    unsigned saved_path(llvm::Value *saved) const;

    std::vector<Path> paths_;
    std::map<std::pair<unsigned, const Function *>, unsigned> children_;
    llvm::DenseMap<const llvm::Value *, unsigned> statement_paths_;
};

} // namespace iflame

#endif
