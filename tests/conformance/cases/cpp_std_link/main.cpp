// Common standard-library code must link. Hooks take the address of inline members
// of extern templates, and the library does not export all of them.
#include <memory>
#include <sstream>
#include <stdio.h>
#include <string>
#include <vector>

static int work(int n)
{
    std::string s = "ab";
    s += std::to_string(n);
    std::vector<std::string> v(3, s.substr(1));
    std::ostringstream out;
    out << v.back() << *std::make_shared<int>(n);
    return int(out.str().size()) + s.starts_with("a");
}

int main()
{
    printf("sum %d\n", work(1) + work(20));
}
