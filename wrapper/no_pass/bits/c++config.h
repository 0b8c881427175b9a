/* Stands in front of libstdc++'s header of this name when clang has no pass. clang's hooks take the address
 * of each function, and some members of the library's extern templates exist only inlined. */
#include_next <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
