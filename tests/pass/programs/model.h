// What the programs of test_random.c are made of. They keep their own call tree, in code that is not counted.
#ifndef IFLAME_TESTS_PASS_MODEL_H
#define IFLAME_TESTS_PASS_MODEL_H

#include <csetjmp>
#include <iflame.h>

#define UNCOUNTED __attribute__((no_instrument_function))
#define INLINE __attribute__((always_inline)) UNCOUNTED inline

extern void (*volatile table[])();

// Each counted function stores its place in the tree before it calls another, as the pass does.
struct Path;
extern Path *here;
Path *enter(Path *from, const char *name);

// A kernel must make no call, so it adds to a tally of the nearest other function's place. Kernels call each
// other in rising order, so a set of them, with a bit for each, is a path.
enum { KERNEL_PATHS = 256, CELLS = 64 };
long *tallies_of(Path *path);
extern unsigned cells[CELLS], results[CELLS];

// A jump must pass no destructor, so it goes only to a target that no guard or zone has come after.
extern std::jmp_buf *jump_target;
extern unsigned long random_state;
extern long fuel;

INLINE bool chance(unsigned long one_in)
{
    random_state = random_state * 6364136223846793005UL + 1442695040888963407UL;
    return (random_state >> 33) % one_in == 0;
}

INLINE bool has_fuel()
{
    return fuel-- > 0;
}

[[noreturn]] INLINE void throw_up()
{
    throw 1;
}

INLINE void jump_up()
{
    if (jump_target)
        std::longjmp(*jump_target, 1);
}

// Sometimes catches what the function throws, and then calls it again.
void call_back(void (*function)());

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are statements
#define ENTER(name) Path *const own = here = enter(here, name)
#define AT_OWN(call) (here = own, call)

#define KERNEL(number, argument) k##number(tallies, path, argument)

#define DEFINE_KERNEL(number, statements)                                                                    \
    inline unsigned k##number(long *tallies, unsigned path, unsigned x)                                      \
    {                                                                                                        \
        tallies[path |= 1 << number]++;                                                                      \
        statements return x + number;                                                                        \
    }

#define WITH_KERNELS(statements)                                                                             \
    {                                                                                                        \
        long *tallies = tallies_of(own);                                                                     \
        unsigned path = 0, x = random_state >> 40;                                                           \
        statements random_state += x;                                                                        \
    }

// gcc can vectorize the first two loops. It cannot tell the rounds of the third, and the last tests at its
// end.
#define EACH_CELL(limit, statements)                                                                         \
    for (unsigned i = 0, rounds = limit, &total = x; i < rounds; i++) {                                      \
        unsigned x = cells[i];                                                                               \
        statements                                                                                           \
    }
#define SUM(limit, statements) EACH_CELL(limit, statements total += x;)
#define MAP(limit, statements) EACH_CELL(limit, statements results[i] = x;)
#define SEARCH(limit, statements) EACH_CELL(limit, statements if (x % 16 == total % 16) break;)
#define REPEAT(limit, statements)                                                                            \
    for (unsigned left = limit;; left--) {                                                                   \
        statements if (!left) break;                                                                         \
    }

struct Scope {
    std::jmp_buf *outer_target = jump_target;

    INLINE explicit Scope(std::jmp_buf *target = nullptr)
    {
        jump_target = target;
    }
    INLINE ~Scope()
    {
        jump_target = outer_target;
    }
};

struct Guarded {
    Path *owner;
    Scope scope;

    INLINE explicit Guarded(Path *path) : owner(path)
    {
    }
    ~Guarded()
    {
        enter(owner, "Guarded::~Guarded");
    }
};

#define GUARD(statements)                                                                                    \
    {                                                                                                        \
        Guarded guarded(own);                                                                                \
        statements                                                                                           \
    }

#define TRY(statements, handler)                                                                             \
    try {                                                                                                    \
        statements                                                                                           \
    } catch (int) {                                                                                          \
        Scope scope;                                                                                         \
        handler                                                                                              \
    }

#define ZONE(statements)                                                                                     \
    {                                                                                                        \
        IFLAME_ZONE("zone");                                                                                 \
        Scope scope;                                                                                         \
        here = own;                                                                                          \
        ENTER("zone");                                                                                       \
        statements                                                                                           \
    }

#define JUMP_TARGET(statements)                                                                              \
    {                                                                                                        \
        std::jmp_buf target;                                                                                 \
        Scope scope(&target);                                                                                \
        if (!setjmp(target)) {                                                                               \
            statements                                                                                       \
        }                                                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
