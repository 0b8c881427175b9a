#ifndef COMMON_H
#define COMMON_H

#include <string>

extern "C" int work(int x);

#endif
