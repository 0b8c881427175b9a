/* Writes the descriptors of one object file, with the functions and strings that they name, as assembly. */
#ifndef IFLAME_WRAPPER_PASS_DESCRIPTORS_H
#define IFLAME_WRAPPER_PASS_DESCRIPTORS_H

#include <unordered_map>

#include "wrapper/pass/layout.h"

namespace iflame
{

class Descriptors
{
  public:
    /* All labels have `tag` in them. */
    explicit Descriptors(std::string tag = "") : tag_(std::move(tag))
    {
    }

    /* Returns the new descriptor's label. */
    std::string add(const Layout &layout, const std::string &linkage_name);

    /* It leaves the current section as it was. */
    std::string assembly() const;

  private:
    std::string new_label();
    std::string offset_of_string(const std::string &text);
    std::string offset_of_function(const Function *function);
    void add_calls(const Layout &layout);

    std::string tag_;
    unsigned labels_ = 0;
    std::unordered_map<std::string, std::string> string_labels_;
    std::unordered_map<const Function *, std::string> function_labels_;
    std::string strings_, functions_, tables_, sinks_;
};

} // namespace iflame

#endif
