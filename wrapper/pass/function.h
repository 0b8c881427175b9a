/* What is known of a counted function. It travels from the front end to the lowering as the text of the
 * function's entry marker, so it survives inlining and link-time optimization. */
#ifndef IFLAME_WRAPPER_PASS_FUNCTION_H
#define IFLAME_WRAPPER_PASS_FUNCTION_H

#include <cstdint>
#include <string>

namespace iflame
{

struct Function {
    std::string linkage_name, source_name, file, unit_name;
    unsigned line = 0, column = 0;
    unsigned flags = 0; /* enum pass_function_flag */

    /* One line of text, and back. Equal functions have one address, which lasts. An empty text gives null. */
    std::string serialized() const;
    static const Function *parse(const std::string &text);

    /* As in pass_function. */
    uint64_t hash() const;
};

/* As in pass_site. It is never 0. */
uint32_t hash_of_name(const std::string &linkage_name);

} // namespace iflame

#endif
