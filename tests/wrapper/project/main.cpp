// One small project with a description for each build system: a C++ program over a C library.
#include "common.h"

static int length(const std::string &word)
{
    return (int)word.size();
}

int main()
{
    return work(length("a")) + work(2) != 10;
}
