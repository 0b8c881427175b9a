#include "wrapper/languages.h"

#include <string.h>

#include "symbolizer/names/fortran.h"
#include "wrapper/source_search.h"
#include "wrapper/support/path.h"
#include "wrapper/support/text.h"

static const char *const suffixes[][2] = {
    {"c", "c"},
    {"c++", "cc cp cxx cpp CPP c++ C CC CXX C++ cppm ccm cxxm c++m cu hip"},
    {"c-header", "h"},
    {"c++-header", "hh H hp hxx hpp HPP h++ tcc"},
    {"cpp-output", "i"},
    {"c++-cpp-output", "ii iim cui hipi"},
    {"pcm", "pcm"}, /* a module that clang has parsed, but not yet made code of */
    {"objective-c", "m"},
    {"objective-c++", "mm M"},
    {"objective-c-cpp-output", "mi"},
    {"objective-c++-cpp-output", "mii"},
    {"ada", "adb ads"},
    {"algol68", "a68"},
    {"cl", "cl clcpp"},
    {"cobol", "cob cbl COB CBL"},
    {"d", "d dd di"},
    {"go", "go"},
    {"rust", "rs"},
};

const char *language_by_suffix(const char *path)
{
    const char *dot = strrchr(base_name(path), '.');
    for (size_t i = 0; dot && i < LENGTH(suffixes); i++)
        if (is_one_of(dot + 1, split(suffixes[i][1], " ").items))
            return suffixes[i][0];
    /* Fortran compilers write files of this suffix too, and makefiles pass them on by accident. */
    if (dot && equal(dot, ".mod") && lines_matching(path, "\\bMODULE\\b").count)
        return "modula-2";
    return equal(path, "-") ? "c" : is_fortran_file(path) ? "f95" : "none";
}

enum language_kind kind_of_language(const char *language)
{
    /* CUDA and HIP are C++ for this machine, and for a device too. */
    if (starts_with_any(language, LIST("c++", "objective-c++", "objc++", "cuda", "hip")))
        return LANGUAGE_CXX;
    if (is_one_of(language, LIST("c", "cpp-output", "pcm")) ||
        starts_with_any(language, LIST("c-", "objective-c", "objc")))
        return LANGUAGE_C;
    if (starts_with_any(language, LIST("f77", "f95")))
        return LANGUAGE_FORTRAN;
    bool is_none = is_one_of(language, LIST("none", "ir", "lto")) || starts_with(language, "assembler");
    return is_none ? LANGUAGE_NONE : LANGUAGE_OTHER;
}
