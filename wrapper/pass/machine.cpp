#include "wrapper/pass/machine.h"

namespace iflame
{

namespace
{

constexpr std::pair<Operand, const char *> operand_names[] = {
    {BLOCK, "<block>"}, {SAVED, "<saved>"}, {NUMBER, "<number>"}, {T, "<t>"}, {U, "<u>"}, {CFA, "<cfa>"}};

void replace_all(std::string &text, const std::string &from, const std::string &to)
{
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
}

/* symbolizer/counting_code.h describes the section. The "?" puts it in the function's group, if it has one.
 */
std::string with_note_of_place(const std::string &instructions)
{
    return "6:" + instructions +
           "\n7:.pushsection .line.iflame,\"?\",%progbits\n.8byte 6b\n.byte 7b-6b\n.popsection";
}

} // namespace

InlineAssembly::InlineAssembly(const Snippet &snippet, char sigil, AddressForm address_form)
    : text(with_note_of_place(snippet.text))
{
    replace_all(text, {sigil}, {sigil, sigil});
    for (auto [operand, name] : operand_names) {
        if (!(snippet.writes & operand))
            continue;
        std::string number = std::to_string(outputs.size());
        replace_all(text, name, sigil + number);
        outputs.push_back({snippet.reads & operand ? "=r" : "=&r", operand});
        if (snippet.reads & operand)
            inputs.push_back({number, operand});
    }
    for (auto [operand, name] : operand_names) {
        if (!(snippet.reads & ~snippet.writes & operand))
            continue;
        std::string number = std::to_string(outputs.size() + inputs.size());
        bool is_address = operand == CFA;
        replace_all(text, name,
                    is_address ? address_form.before_number + number + address_form.after_number
                               : sigil + number);
        inputs.push_back({is_address ? address_form.constraint : "r", operand});
    }
}

} // namespace iflame
