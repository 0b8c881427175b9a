#include "runtime/pass_abi.h"
#include "wrapper/pass/machine.h"

namespace iflame
{

namespace
{

using std::to_string;

std::string in_block(unsigned offset)
{
    return to_string(offset) + "(<block>)";
}

class X86_64 : public Machine
{
  public:
    explicit X86_64(MachineOptions options) : options_(options)
    {
    }

    Snippet enter(const std::string &descriptor, EntryNeeds needs) const override
    {
        std::string text = find_position("read") + "mov " + position() +
                           ",<saved>\n"
                           "mov (<saved>),<block>\n"
                           "lea " +
                           descriptor +
                           "(%rip),<t>\n"
                           "cmp <t>,(<block>)\n" +
                           (needs.tries_route ? "je 5f\n" + try_route() + "5:" : "jne 8f\n");
        if (needs.caller || needs.saved == EntryNeeds::callers_slot)
            text += "mov <saved>," + in_block(PASS_BLOCK_CALLER_AT) + "\n";
        if (needs.saved == EntryNeeds::callers_block)
            text += "mov " + to_string(PASS_SLOT_OWNER_AT) + "(<saved>),<saved>\n";
        text += cold("lea <cfa>,<saved>\n" + call("enter", "<saved>", "<t>") + "mov 8(%rsp),<saved>\n");
        if (needs.saved == EntryNeeds::callers_slot)
            text += "\nmov " + in_block(PASS_BLOCK_CALLER_AT) + ",<saved>";
        return {text, CFA, BLOCK | SAVED | T | (needs.tries_route ? unsigned{U} : 0), true};
    }

    Snippet count(unsigned offset) const override
    {
        return {"incq " + in_block(offset), BLOCK};
    }

    Snippet count_many(unsigned offset) const override
    {
        return {"add <number>," + in_block(offset), BLOCK | NUMBER};
    }

    Snippet count_down(unsigned offset, const char *trap, unsigned number) const override
    {
        return {"decw " + in_block(offset) + "\njs 8f\n" + cold_trap(trap, number), BLOCK, BLOCK, true};
    }

    Snippet count_exit(unsigned offset, unsigned timer) const override
    {
        return {"incq " + in_block(offset) + "\njs 8f\n" + cold_trap("end", timer), BLOCK, BLOCK, true};
    }

    Snippet store(unsigned offset, unsigned number) const override
    {
        return {"movq $" + to_string(number) + "," + in_block(offset), BLOCK};
    }

    Snippet store_number(unsigned offset) const override
    {
        return {"mov <number>," + in_block(offset), BLOCK | NUMBER};
    }

    Snippet set_position(unsigned offset) const override
    {
        if (offset == 0)
            return {find_position("write") + "mov <block>," + position(), BLOCK, scratch()};
        return {find_position("write") + "lea " + in_block(offset) + ",<u>\nmov <u>," + position(), BLOCK,
                U | scratch()};
    }

    Snippet restore_position() const override
    {
        return {find_position("write") + "mov <saved>," + position(), SAVED, scratch()};
    }

    Snippet check_position(const char *trap, unsigned number) const override
    {
        return {find_position("read") + "cmp <block>," + position() + "\njne 8f\n" + cold_trap(trap, number),
                BLOCK, BLOCK | scratch(), true};
    }

    /* The sum is the slot's address unless the thread has waited. */
    Snippet check_after_uncounted(unsigned slot, bool checks_gate) const override
    {
        std::string text = find_position("read");
        if (checks_gate)
            text += "mov " + position(PASS_THREAD_GATE_AT) + ",<u>\nmov (<u>),<u>\ncmp " +
                    position(PASS_THREAD_SEEN_GATE_AT) + ",<u>\njne 8f\n";
        text += "mov " + position(PASS_THREAD_WATCHED_AT) + ",<u>\nmov (<u>),<u>\nsub " +
                position(PASS_THREAD_EXPECTED_AT) + ",<u>\nlea " + to_string(slot) +
                "(<block>,<u>),<u>\ncmp <u>," + position() + "\njne 8f\n";
        return {text + cold_trap("returned", slot), BLOCK, BLOCK | U | scratch(), true};
    }

    Snippet load(unsigned offset) const override
    {
        return {"mov " + in_block(offset) + ",<number>", BLOCK, NUMBER};
    }

    std::vector<const char *> trap_clobbers() const override
    {
        return {};
    }

  private:
    /* A library learns where the position is when it starts; runtime/link/pass_stub.c has the reasons. */
    std::string find_position(const std::string &access) const
    {
        return options_.for_library ? "mov " PASS_SYMBOL_PREFIX + access + "_at(%rip),<t>\n" : "";
    }

    std::string position(unsigned offset = 0) const
    {
        return options_.for_library ? "%fs:" + to_string(offset) + "(<t>)"
                                    : "%fs:" PASS_SYMBOL_PREFIX "thread@tpoff+" + to_string(offset);
    }

    /* With the slot in <saved> and the descriptor in <t>. A library that has not started has no routes. */
    std::string try_route() const
    {
        std::string routes = options_.for_library ? "mov " PASS_SYMBOL_PREFIX
                                                    "read_at(%rip),<u>\ntest <u>,<u>\njz 8f\nmov %fs:" +
                                                        to_string(PASS_THREAD_ROUTES_AT) + "(<u>),<u>\n"
                                                  : "mov " + position(PASS_THREAD_ROUTES_AT) + ",<u>\n";
        std::string hash = "lea (<saved>,<t>),<block>\nimul $" + to_string(PASS_ROUTE_FACTOR) +
                           ",<block>,<block>\nshr $" + to_string(PASS_ROUTE_SHIFT) +
                           ",<block>\nand (<u>),<block>\n";
        return routes + hash + "cmp <saved>," + to_string(PASS_ROUTES_SLOTS_AT) +
               "(<u>,<block>)\njne 8f\nmov " + to_string(PASS_ROUTES_SLOTS_AT + sizeof(uint64_t)) +
               "(<u>,<block>),<block>\ndec <block>\ncmp <t>,(<block>)\njne 8f\nmov <block>,(<saved>)\n";
    }

    unsigned scratch() const
    {
        return options_.for_library ? unsigned{T} : 0;
    }

    /* It steps over the red zone. The runtime's unwind tables rely on the length of all that follows the
     * call, up to the jump back. */
    static std::string call(const std::string &trap, const std::string &below, const std::string &top)
    {
        return "lea -128(%rsp),%rsp\npush " + below + "\npush " + top + "\ncall " PASS_SYMBOL_PREFIX + trap +
               "\nmov (%rsp),<block>\n";
    }

    /* mold keeps every section whose name has no dot. */
    std::string cold(const std::string &code) const
    {
        std::string number = options_.section_number ? ",unique," + to_string(*options_.section_number) : "";
        return "9:\n.pushsection .iflame_text,\"ax?\",@progbits" + number + "\n8:" + code +
               "lea 144(%rsp),%rsp\njmp 9b\n.popsection";
    }

    std::string cold_trap(const char *trap, unsigned number) const
    {
        return cold(call(trap, "<block>", "$" + to_string(number)));
    }

    MachineOptions options_;
};

} // namespace

std::unique_ptr<Machine> Machine::x86_64(const MachineOptions &options)
{
    return std::make_unique<X86_64>(options);
}

} // namespace iflame
