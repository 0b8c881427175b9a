// Runs a program of test_random.c, and prints the call tree that it has kept as folded stacks.
#include "tests/pass/programs/model.h"

#include <cstdio>
#include <map>
#include <string>

// Nothing is folded at this depth.
enum { FUEL = 12, ROUNDS = 600, STARTS = 6 };

struct Path {
    std::map<std::string, Path> children;
    long calls = 0;
};

Path *here;
std::jmp_buf *jump_target;
unsigned long random_state;
long fuel;

Path *enter(Path *from, const char *name)
{
    Path *path = &from->children[name];
    path->calls++;
    return path;
}

void call_back(void (*function)())
{
    Path *own = here;
    if (chance(2)) {
        function();
        return;
    }
    try {
        function();
    } catch (int) {
        Scope scope;
        AT_OWN(function());
    }
}

static void print(const Path &path, const std::string &prefix)
{
    for (const auto &[name, child] : path.children) {
        std::printf("%s%s %ld\n", prefix.c_str(), name.c_str(), child.calls);
        print(child, prefix + name + ";");
    }
}

int main()
{
    Path root;
    for (int round = 0; round < ROUNDS; round++) {
        Path *own = &root;
        fuel = FUEL;
        TRY(JUMP_TARGET(AT_OWN(table[round % STARTS]());), )
    }
    print(root, "");
}
