#include "wrapper/pass/descriptors.h"

#include <cstdio>

namespace iflame
{

namespace
{

using std::to_string;

std::string quoted(const std::string &text)
{
    std::string result = "\"";
    for (char character : text) {
        char escape[sizeof "\\377"];
        std::snprintf(escape, sizeof escape, "\\%03o", static_cast<unsigned char>(character));
        bool is_plain = character >= ' ' && character <= '~' && character != '"' && character != '\\';
        result += is_plain ? std::string(1, character) : escape;
    }
    return result + "\"";
}

std::string numbers(std::initializer_list<size_t> values)
{
    std::string line;
    for (size_t value : values)
        line += (line.empty() ? "" : ",") + to_string(value);
    return line;
}

size_t index_among_words(const Layout &layout, Word word)
{
    return (layout.offset(word) - sizeof(pass_block)) / sizeof(uint64_t);
}

std::string section(const char *name_and_flags, const std::string &content)
{
    return content.empty() ? "" : ".pushsection " + (name_and_flags + ("\n" + content)) + ".popsection\n";
}

} // namespace

std::string Descriptors::new_label()
{
    return ".Liflame" + tag_ + to_string(labels_++);
}

std::string Descriptors::offset_of_string(const std::string &text)
{
    if (text.empty())
        return "0";
    std::string &label = string_labels_[text];
    if (label.empty()) {
        label = new_label();
        strings_ += label + ":.string " + quoted(text) + "\n";
    }
    return label + "-.";
}

std::string Descriptors::offset_of_function(const Function *function)
{
    if (!function)
        return "0";
    std::string &label = function_labels_[function];
    if (label.empty()) {
        label = new_label();
        functions_ += ".balign 8\n" + label + ":.quad " + to_string(function->hash()) + "\n.long ";
        for (const std::string *text :
             {&function->linkage_name, &function->source_name, &function->file, &function->unit_name})
            functions_ += offset_of_string(*text) + ",";
        functions_ += to_string(function->line) + "\n.short " +
                      numbers({std::min<size_t>(function->column, UINT16_MAX), function->flags}) + "\n";
    }
    return label + "-.";
}

void Descriptors::add_calls(const Layout &layout)
{
    unsigned index = 0;
    for (const auto &[frame, within, line, callee] : layout.calls_) {
        bool has_place = layout.is_worth_counting(index);
        size_t flags = size_t{callee.is_excluded} << 29 | size_t{layout.is_ambiguous(index++)} << 30 |
                       size_t{callee.is_local} << 31;
        const Function *caller = layout.frames_[frame].function;
        unsigned inlined = callee.frame == PASS_NONE ? PASS_NONE : layout.position(callee.frame);
        tables_ += ".long " + numbers({layout.position(frame), within, inlined}) + "," +
                   offset_of_string(callee.linkage_name) + "," +
                   offset_of_string(has_place && (!caller || caller->file != line.file) ? line.file : "") +
                   "," + numbers({(has_place ? line.number & INT32_MAX >> 2 : 0) | flags}) + "\n";
    }
    for (auto [call, word] : layout.tallies_)
        tables_ += ".long " + numbers({call, index_among_words(layout, word)}) + "\n";
}

std::string Descriptors::add(const Layout &layout, const std::string &linkage_name)
{
    std::string label = new_label(), sink = new_label();
    sinks_ += ".balign 8\n" + sink + ":.zero " + to_string(layout.size()) + "\n";
    tables_ +=
        ".balign 8\n" + label + ":.long " +
        numbers({0, 0, layout.frames_.size(), layout.timer_frames_.size(), layout.pulse_frames_.size(),
                 layout.counters_, layout.sites_.size(), layout.credits_.size(), layout.calls_.size(),
                 layout.tallies_.size(),
                 layout.last_call_word_ ? index_among_words(layout, *layout.last_call_word_) : PASS_NONE, 0,
                 hash_of_name(linkage_name)}) +
        "," + sink + "-.\n";

    std::vector<unsigned> in_preorder(layout.frames_.size());
    for (unsigned frame = 0; frame < in_preorder.size(); frame++)
        in_preorder[layout.position(frame)] = frame;
    for (unsigned index : in_preorder) {
        const Frame &frame = layout.frames_[index];
        tables_ += ".long " + offset_of_function(frame.function) + "," +
                   numbers({index ? layout.position(frame.parent) : PASS_NONE,
                            layout.position(index) + layout.subtree_sizes_[index], frame.timer}) +
                   "\n";
    }
    for (unsigned frame : layout.timer_frames_) {
        size_t flags = layout.frames_[frame].length == Length::late ? PASS_TIMER_LATE : 0;
        flags |= layout.has_dynamic_stack_ ? PASS_TIMER_DYNAMIC_STACK : 0;
        tables_ += ".long " + numbers({layout.position(frame), flags}) + "\n";
    }
    for (const pass_site &site : layout.sites_) {
        size_t may_jump = layout.tail_calls_.count({site.frame, site.callee});
        tables_ += ".long " + numbers({site.frame | may_jump << 31, site.callee, site.call}) + "\n";
    }
    for (const Layout::Credit &credit : layout.credits_) {
        size_t word = index_among_words(layout, credit.word);
        tables_ +=
            ".long " + numbers({layout.position(credit.frame), word | size_t{credit.is_sum} << 31}) + "\n";
    }
    add_calls(layout);
    for (unsigned frame : layout.pulse_frames_)
        tables_ += ".long " + numbers({layout.position(frame)}) + "\n";
    return label;
}

std::string Descriptors::assembly() const
{
    /* Otherwise a plain link of a library could fail for these, before it names the guard. */
    std::string own_symbols = ".hidden " PASS_SYMBOL_PREFIX "read_at," PASS_SYMBOL_PREFIX "write_at\n";
    return (tables_.empty() ? "" : own_symbols) +
           section(".rodata.iflame.str,\"aMS\",%progbits,1", strings_) +
           section(".rodata.iflame,\"a\",%progbits", functions_ + tables_) +
           section(".bss.iflame,\"aw\",%nobits", sinks_);
}

} // namespace iflame
