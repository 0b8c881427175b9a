// Runs a program of test_random.c, and prints the call tree that it has kept as folded stacks.
// Usage: a.out [deep [labels]]
// With `deep` it starts just short of the depth at which every recursion is folded, and keeps only the calls
// of each function and zone.
#include "tests/pass/programs/model.h"

#include <cstdio>
#include <map>
#include <string>

// Nothing is folded at the depth that FUEL allows.
enum { FUEL = 12, DEEP_FUEL = 200, ROUNDS = 600, STARTS = 6, OUTER_ZONES = 250, CALLS_PER_LABEL = 100 };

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

static Path root;
static bool is_deep, has_labels;

Path *enter(Path *from, const char *name)
{
    if (has_labels && chance(CALLS_PER_LABEL))
        iflame_label_set("key", chance(2) ? "one" : "other");
    Path *path = &(is_deep ? &root : from)->children[name];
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

int main(int argc, char **)
{
    is_deep = argc > 1;
    has_labels = argc > 2;
    for (unsigned i = 0; i < CELLS; i++)
        cells[i] = i * 2654435761U >> 8;
    for (int i = 0; is_deep && i < OUTER_ZONES; i++)
        iflame_zone_begin(("outer " + std::to_string(i)).c_str());
    for (int round = 0; round < ROUNDS; round++) {
        Path *own = &root;
        fuel = is_deep ? DEEP_FUEL : FUEL;
        TRY(JUMP_TARGET(AT_OWN(table[round % STARTS]());), )
    }
    for (int i = 0; is_deep && i < OUTER_ZONES; i++)
        iflame_zone_end();
    print(root, "");
}
