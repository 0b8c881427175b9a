// Uses the forms of new and delete. With OWN_OPERATORS it replaces the plain ones, which then call no malloc
// unless FORWARD is defined. That macro's value is their attribute.
#include <cstdint>
#include <cstdlib>
#include <new>

#define APART __attribute__((noinline))

#ifdef OWN_OPERATORS
__attribute__((OWN_OPERATORS)) void *operator new(std::size_t size)
{
#ifdef FORWARD
    void *block = std::malloc(size);
#else
    alignas(16) static char arena[1 << 16];
    static std::size_t used;
    void *block = size < 256 ? &arena[used += 256] : nullptr;
#endif
    if (!block)
        throw std::bad_alloc();
    return block;
}

__attribute__((OWN_OPERATORS)) void operator delete(void *block) noexcept
{
#ifdef FORWARD
    std::free(block);
#endif
    (void)block;
}
#endif

struct alignas(64) wide {
    char bytes[64];
};

static void *volatile block;
static volatile std::size_t too_much = SIZE_MAX / 4;

APART static void objects()
{
    block = new std::int32_t;
    delete static_cast<std::int32_t *>(block);
    block = new (std::nothrow) std::int64_t;
}

APART static void arrays()
{
    block = new char[30];
    delete[] static_cast<char *>(block);
    block = new (std::nothrow) char[3];
}

APART static void aligned()
{
    block = new wide;
    delete static_cast<wide *>(block);
    block = new wide[2];
    delete[] static_cast<wide *>(block);
}

APART static void afterwards()
{
    block = new char[9];
}

int main()
{
    objects();
    arrays();
    aligned();
    try {
        block = new char[too_much];
    } catch (const std::bad_alloc &) {
        afterwards();
    }
}
