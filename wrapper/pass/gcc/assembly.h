/* Builds statements of inline assembly. */
#ifndef IFLAME_WRAPPER_PASS_GCC_ASSEMBLY_H
#define IFLAME_WRAPPER_PASS_GCC_ASSEMBLY_H

#include "wrapper/pass/gcc/gcc.h"
#include "wrapper/pass/machine.h"

namespace iflame
{

struct AssemblyOperand {
    std::string constraint;
    tree value;
};

/* It is volatile, so the optimizer neither drops it nor moves it past its like. */
gasm *build_assembly(const std::string &text, const std::vector<AssemblyOperand> &outputs,
                     const std::vector<AssemblyOperand> &inputs, const std::vector<const char *> &clobbers);

/* Declares the PASS_SYMBOL of this name. */
tree runtime_function(const char *name, tree type);

/* Turns the snippets for the current function into statements, over variables of its own. */
class Assembler
{
  public:
    Assembler();

    const Machine &machine() const
    {
        return *machine_;
    }

    /* `value` is the snippet's NUMBER or CFA, if it has one. */
    gasm *build(const Snippet &snippet, location_t location, tree value = NULL_TREE) const;

  private:
    std::unique_ptr<Machine> machine_;
    tree block_, saved_;
};

} // namespace iflame

#endif
