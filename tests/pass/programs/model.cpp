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
    long tallies[KERNEL_PATHS] = {};
};

Path *here;
std::jmp_buf *jump_target;
unsigned long random_state;
long fuel;
unsigned cells[CELLS], results[CELLS];

Path *enter(Path *from, const char *name)
{
    Path *path = &from->children[name];
    path->calls++;
    return path;
}

long *tallies_of(Path *path)
{
    return path->tallies;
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

static std::string names_of_kernels(unsigned set)
{
    std::string names;
    for (unsigned kernel = 0; set >> kernel; kernel++)
        if (set >> kernel & 1)
            names += (names.empty() ? "k" : ";k") + std::to_string(kernel);
    return names;
}

static void print(const Path &path, const std::string &prefix)
{
    for (unsigned set = 0; set < KERNEL_PATHS; set++)
        if (path.tallies[set])
            std::printf("%s%s %ld\n", prefix.c_str(), names_of_kernels(set).c_str(), path.tallies[set]);
    for (const auto &[name, child] : path.children) {
        std::printf("%s%s %ld\n", prefix.c_str(), name.c_str(), child.calls);
        print(child, prefix + name + ";");
    }
}

int main()
{
    for (unsigned i = 0; i < CELLS; i++)
        cells[i] = i * 2654435761U >> 8;
    Path root;
    for (int round = 0; round < ROUNDS; round++) {
        Path *own = &root;
        fuel = FUEL;
        TRY(JUMP_TARGET(AT_OWN(table[round % STARTS]());), )
    }
    print(root, "");
}
