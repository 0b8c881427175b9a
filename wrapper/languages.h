/* The languages that gcc and clang take, and which of them iflame can count. A language is named as for -x.
 */
#ifndef IFLAME_WRAPPER_LANGUAGES_H
#define IFLAME_WRAPPER_LANGUAGES_H

enum language_kind {
    LANGUAGE_NONE, /* assembly, a compiler's intermediate code, or input for the linker */
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
    LANGUAGE_OTHER, /* a source that cannot be counted */
};

/* The path "-" is standard input. */
const char *language_by_suffix(const char *path);

enum language_kind kind_of_language(const char *language);

#endif
