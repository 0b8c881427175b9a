#include "runtime/pass_abi.h"
#include "wrapper/pass/machine.h"

namespace iflame
{

namespace
{

using std::to_string;

enum { LARGEST_IMMEDIATE = 4095 };

/* Blocks are smaller than 16 MiB. */
std::string address_in(const std::string &target, unsigned offset)
{
    std::string text = "add " + target + ",<block>,#" + to_string(offset & LARGEST_IMMEDIATE) + "\n";
    if (offset > LARGEST_IMMEDIATE)
        text += "add " + target + "," + target + ",#" + to_string(offset >> 12) + ",lsl #12\n";
    return text;
}

/* Leaves it in `position`. A library learns where that is when it starts, and so does an executable. */
std::string find_position(const std::string &access)
{
    std::string symbol = PASS_SYMBOL_PREFIX + access + "_at";
    return "adrp <t>," + symbol + "\nldr <t>,[<t>,#:lo12:" + symbol + "]\nmrs <u>,tpidr_el0\n";
}

const std::string position = "[<u>,<t>]";

std::string load_constant(const std::string &target, unsigned number)
{
    return "mov " + target + ",#" + to_string(number & UINT16_MAX) + "\nmovk " + target + ",#" +
           to_string(number >> 16) + ",lsl #16\n";
}

/* A branch on a condition does not reach far, so the call stays in line, where the branch skips it. */
std::string trap_call(const std::string &trap, unsigned number)
{
    return load_constant("x14", number) + "mov x15,<block>\nbl " PASS_SYMBOL_PREFIX + trap +
           "\nmov <block>,x14\n9:";
}

/* The traps take their two words in x14 and x15 here, and do not keep x16 and x17, which a linker's veneer
 * would overwrite anyway. */
class Aarch64 : public Machine
{
  public:
    Snippet enter(const std::string &descriptor, EntryNeeds needs) const override
    {
        std::string caller = "[<block>,#" + to_string(PASS_BLOCK_CALLER_AT) + "]\n";
        std::string text = find_position("read") + "ldr <saved>," + position + "\nadrp <t>," + descriptor +
                           "\nadd <t>,<t>,#:lo12:" + descriptor +
                           "\n"
                           "cbz <saved>,8f\n"
                           "ldr <block>,[<saved>]\n"
                           "ldr <u>,[<block>]\n"
                           "eor <u>,<u>,<t>\n"
                           "cbnz <u>,8f\n"
                           "str <saved>," +
                           caller + "ldr <saved>,[<saved>,#" + to_string(PASS_SLOT_OWNER_AT) +
                           "]\n"
                           "b 9f\n"
                           "8:mov x14,<t>\n"
                           "mov x15,<cfa>\n"
                           "bl " PASS_SYMBOL_PREFIX "enter\n"
                           "mov <block>,x14\n"
                           "mov <saved>,x15\n"
                           "9:";
        if (needs.saved == EntryNeeds::callers_slot)
            text += "ldr <saved>," + caller;
        return {text, CFA, BLOCK | SAVED | T | U, true};
    }

    Snippet count(unsigned offset) const override
    {
        return {address_in("<t>", offset) + "ldr <u>,[<t>]\nadd <u>,<u>,#1\nstr <u>,[<t>]", BLOCK, T | U};
    }

    Snippet count_many(unsigned offset) const override
    {
        return {address_in("<t>", offset) + "ldr <u>,[<t>]\nadd <u>,<u>,<number>\nstr <u>,[<t>]",
                BLOCK | NUMBER, T | U};
    }

    /* The whole word is stored, since a signal handler may have changed both its parts meanwhile. */
    Snippet count_down(unsigned offset, const char *trap, unsigned number) const override
    {
        return {address_in("<t>", offset) +
                    "ldr <u>,[<t>]\nsub x16,<u>,#1\nbfxil <u>,x16,#0,#16\nstr <u>,[<t>]\ntbz <u>,#15,9f\n" +
                    trap_call(trap, number),
                BLOCK, BLOCK | T | U, true};
    }

    /* The store fails if a signal handler has come in between, which may have armed the timer. */
    Snippet count_exit(unsigned offset, unsigned timer) const override
    {
        return {address_in("<t>", offset) +
                    "8:ldxr <u>,[<t>]\nadd <u>,<u>,#1\nstxr w16,<u>,[<t>]\ncbnz w16,8b\ntbz <u>,#63,9f\n" +
                    trap_call("end", timer),
                BLOCK, BLOCK | T | U, true};
    }

    Snippet store(unsigned offset, unsigned number) const override
    {
        return {address_in("<t>", offset) + load_constant("<u>", number) + "str <u>,[<t>]", BLOCK, T | U};
    }

    Snippet store_number(unsigned offset) const override
    {
        return {address_in("<t>", offset) + "str <number>,[<t>]", BLOCK | NUMBER, T};
    }

    Snippet set_position(unsigned offset) const override
    {
        return {find_position("write") + address_in("<number>", offset) + "str <number>," + position, BLOCK,
                NUMBER | T | U};
    }

    Snippet restore_position() const override
    {
        return {find_position("write") + "str <saved>," + position, SAVED, T | U};
    }

    Snippet check_position(const char *trap, unsigned number) const override
    {
        return {find_position("read") + "ldr <u>," + position + "\neor <u>,<u>,<block>\ncbz <u>,9f\n" +
                    trap_call(trap, number),
                BLOCK, BLOCK | T | U, true};
    }

    Snippet check_after_uncounted(unsigned slot, bool) const override
    {
        return check_position("returned", slot);
    }

    Snippet load(unsigned offset) const override
    {
        return {"ldr <number>,[<block>,#" + to_string(offset) + "]", BLOCK, NUMBER};
    }

    std::vector<const char *> trap_clobbers() const override
    {
        return {"x14", "x15", "x16", "x17", "x30", "cc"};
    }
};

} // namespace

std::unique_ptr<Machine> Machine::aarch64()
{
    return std::make_unique<Aarch64>();
}

} // namespace iflame
