#include "wrapper/pass/reach.h"

namespace iflame
{

bool has_prefix(const std::string &text, std::initializer_list<const char *> prefixes)
{
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](const char *prefix) { return text.rfind(prefix, 0) == 0; });
}

bool is_for_threads(const std::string &name)
{
    return has_prefix(name, {"pthread_", "mtx_", "cnd_"});
}

bool is_outlined(const std::string &name)
{
    return has_prefix(name, {".omp"}) || name.find(".omp_outlined") != std::string::npos ||
           name.find("._omp_") != std::string::npos;
}

/* A square root is an instruction, and calls the library only to set errno. */
bool is_programs_call(const std::string &name)
{
    return !has_prefix(name, {"iflame_", "__cyg_profile_", "__builtin_"}) && name != "sqrt" &&
           name != "sqrtf" && !is_outlined(name);
}

/* The allocators, and what the C++ libraries do for strings, trees and hash tables, only allocate. A thread
 * that unlocks learns nothing from others. */
Reach reach_of_unknown(const std::string &name)
{
    bool is_plain_work = name == "malloc" || name == "calloc" || name == "realloc" || name == "free" ||
                         name == "pthread_mutex_unlock" || name == "pthread_rwlock_unlock" ||
                         name == "mtx_unlock" ||
                         has_prefix(name, {"_Znw", "_Zna", "_Zdl", "_Zda", "_ZNSt7__cxx1112basic_string",
                                           "_ZNKSt7__cxx1112basic_string", "_ZSt18_Rb_tree", "_ZSt28_Rb_tree",
                                           "_ZSt29_Rb_tree", "_ZSt11_Hash_bytes", "_ZNKSt8__detail20_Prime",
                                           "_ZNSt3__112basic_string", "_ZNKSt3__112basic_string"});
    return is_plain_work ? Reach::library : Reach::anything;
}

Reach reach_of_standard(const std::string &name, bool only_reads)
{
    /* A program may have these functions of its own, but they never wait. */
    if (has_prefix(name, {"mem", "str", "stp", "__mem", "__str", "__stp", "bcmp"}))
        return only_reads ? Reach::time : Reach::counted;
    return reach_of_unknown(name);
}

/* It may make a system call, or be the switch of stacks that the function has announced. */
Reach reach_of_assembly(const std::string &text, const std::function<bool(const char *name)> &calls)
{
    auto has = [&](const char *part) { return text.find(part) != std::string::npos; };
    bool leaves = has("syscall") || has("svc") || (has("sp") && calls("iflame_fiber_switch"));
    return leaves ? Reach::anything : Reach::nothing;
}

} // namespace iflame
