#include "wrapper/pass/machine.h"

namespace iflame
{

/* symbolizer/counting_code.h describes the section. The "?" puts it in the function's group, if it has one.
 */
std::string with_note_of_place(const std::string &instructions)
{
    return "6:" + instructions +
           "\n7:.pushsection .line.iflame,\"?\",%progbits\n.8byte 6b\n.byte 7b-6b\n.popsection";
}

} // namespace iflame
