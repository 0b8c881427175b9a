#include "wrapper/pass/function.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "symbolizer/names/fortran.h"

/* The analyzer takes the data of a std::string for a pointer that may be null. */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

namespace iflame
{

namespace
{

/* A field is its length, a colon and its bytes, which need no escapes. */
std::string field(const std::string &value)
{
    return std::to_string(value.size()) + ":" + value;
}

std::string take_field(const char *&text)
{
    char *colon;
    size_t length = std::strtoul(text, &colon, 10);
    text = colon + 1 + length;
    return {colon + 1, length};
}

unsigned take_number(const char *&text)
{
    return static_cast<unsigned>(std::strtoul(take_field(text).c_str(), nullptr, 10));
}

} // namespace

std::string Function::serialized() const
{
    std::string text = field(linkage_name) + field(source_name) + field(file) + field(unit_name);
    for (unsigned number : {line, column, flags})
        text += field(std::to_string(number));
    return text;
}

const Function *Function::parse(const std::string &text)
{
    static std::unordered_map<std::string, Function> known;
    if (text.empty())
        return nullptr;
    auto [entry, is_new] = known.try_emplace(text);
    const char *rest = text.c_str();
    /* The items of a braced list are evaluated in order. */
    if (is_new)
        entry->second = {take_field(rest),  take_field(rest),  take_field(rest), take_field(rest),
                         take_number(rest), take_number(rest), take_number(rest)};
    return &entry->second;
}

uint64_t Function::hash() const
{
    std::string key = field(linkage_name) + file;
    return XXH64(key.data(), key.size(), line);
}

uint32_t hash_of_name(const std::string &linkage_name)
{
    /* The optimizer's clones, such as "parse.isra.0", are the same function. */
    std::string name = linkage_name.substr(
        0, linkage_name.find('.', std::max<size_t>(symbol_stem_length(linkage_name.c_str()), 1)));
    /* A constructor or destructor for a complete object is mostly an alias of the one for a base. */
    for (size_t at = 0; name[0] == '_' && (at = name.find_first_of("CD", at + 1)) != std::string::npos;)
        if (name[at + 1] == '1')
            name[at + 1] = '2';
    return XXH32(name.data(), name.size(), 0) | 1;
}

} // namespace iflame
