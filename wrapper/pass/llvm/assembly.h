/* Turns the snippets for one function into calls of inline assembly, over variables of its own. */
#ifndef IFLAME_WRAPPER_PASS_LLVM_ASSEMBLY_H
#define IFLAME_WRAPPER_PASS_LLVM_ASSEMBLY_H

#include "wrapper/pass/llvm/llvm.h"
#include "wrapper/pass/machine.h"

namespace iflame
{

class Assembler
{
  public:
    /* `section_number` is one that no other function in the final object has. */
    Assembler(llvm::Function &code, unsigned section_number);

    const Machine &machine() const
    {
        return *machine_;
    }

    /* `number` is the NUMBER that the snippet reads. Returns the one that it writes, if any. */
    llvm::Value *add(llvm::IRBuilder<> &builder, const Snippet &snippet, llvm::Value *number = nullptr);

    /* Puts the variables into registers. */
    void finish();

  private:
    llvm::Value *frame_address(llvm::IRBuilder<> &builder) const;
    std::string clobbers(const Snippet &snippet) const;

    llvm::Function &code_;
    bool is_aarch64_;
    std::unique_ptr<Machine> machine_;
    std::map<Operand, llvm::AllocaInst *> variables_;
};

} // namespace iflame

#endif
