/* The instructions that a pass puts into counted code, for each processor.
 *
 * They are inline assembly, so the optimizer sees no access to memory and treats the code around them as in a
 * plain build. Each names its operands in angle brackets, as in "incq 40(<block>)". */
#ifndef IFLAME_WRAPPER_PASS_MACHINE_H
#define IFLAME_WRAPPER_PASS_MACHINE_H

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace iflame
{

/* A register each, as bits of a set. */
enum Operand : unsigned {
    BLOCK = 1 << 0,
    SAVED = 1 << 1,  /* the position to store on return */
    NUMBER = 1 << 2, /* how many calls to add, the target of a call, or a result */
    T = 1 << 3,      /* these two are scratch */
    U = 1 << 4,
    CFA = 1 << 5, /* the stack pointer before the call of this function, as an address */
};

struct Snippet {
    std::string text;
    unsigned reads = 0, writes = 0; /* sets of operands */
    bool may_trap = false;          /* it clobbers Machine::trap_clobbers() */
};

struct Constraint {
    std::string text;
    Operand operand;
};

/* How a compiler's inline assembly takes the operand CFA. */
struct AddressForm {
    const char *constraint, *before_number, *after_number;
};

/* A snippet as a statement of inline assembly, in which `sigil` starts an operand's number. It also leaves a
 * note of where the instructions are, by which a report tells their samples from the program's. */
struct InlineAssembly {
    InlineAssembly(const Snippet &snippet, char sigil, AddressForm address_form);

    std::string text;
    std::vector<Constraint> outputs, inputs;
};

struct MachineOptions {
    bool for_library; /* the code may be linked into a shared library */
    /* Where a linker may drop a function, it must be able to drop its cold code too, which refers to it. That
     * then needs a section with a number of its own. */
    std::optional<unsigned> section_number;
};

/* What a function's entry keeps for later. */
struct EntryNeeds {
    bool caller; /* in the block */
    enum { nothing, callers_block, callers_slot } saved;
    bool tries_route; /* it may be one of several that a pointer leads to */
};

class Machine
{
  public:
    static std::unique_ptr<Machine> x86_64(const MachineOptions &options);
    static std::unique_ptr<Machine> aarch64();
    virtual ~Machine() = default;

    /* Offsets are from the block. `trap` is a name in PASS_TRAPS, and `number` what it takes. */
    virtual Snippet enter(const std::string &descriptor, EntryNeeds needs) const = 0;
    virtual Snippet count(unsigned offset) const = 0;
    virtual Snippet count_many(unsigned offset) const = 0;
    virtual Snippet count_down(unsigned offset, const char *trap, unsigned number) const = 0;
    virtual Snippet count_exit(unsigned offset, unsigned timer) const = 0;
    virtual Snippet store(unsigned offset, unsigned number) const = 0;
    virtual Snippet store_number(unsigned offset) const = 0;
    virtual Snippet set_position(unsigned offset) const = 0;
    virtual Snippet restore_position() const = 0;
    virtual Snippet check_position(const char *trap, unsigned number) const = 0;
    /* A quicker check for a callee that is likely not counted. Without `checks_gate`, it must neither fork
     * nor meet other threads. */
    virtual Snippet check_after_uncounted(unsigned slot, bool checks_gate) const = 0;
    virtual Snippet load(unsigned offset) const = 0;

    virtual std::vector<const char *> trap_clobbers() const = 0;
};

} // namespace iflame

#endif
