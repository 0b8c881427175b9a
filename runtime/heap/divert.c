#include "runtime/heap/divert.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if ARCH_CAN_DIVERT

/* A branch on aarch64 reaches 128 MiB. On x86-64, the rest of 2 GiB is left for the function's operands. */
#ifdef ARCH_AARCH64
enum { REACH = 120 << 20 };
#else
enum { REACH = 1 << 30 };
#endif
enum { SEARCH_STEP = 256 << 10, MOST_PAGES = 16 };

/* Each holds the stubs of the functions near it. */
static struct stub_page {
    uintptr_t start;
    size_t used;
} pages[MOST_PAGES];

bool iflame_divert_holds(uintptr_t address)
{
    for (size_t i = 0; i < MOST_PAGES && pages[i].start; i++)
        if (address - pages[i].start < pages[i].used)
            return true;
    return false;
}

static bool is_near(uintptr_t one, uintptr_t other)
{
    return (one > other ? one - other : other - one) < REACH;
}

/* It looks below the function, since the break or the stack may want to grow into the space above. */
static uintptr_t map_near(uintptr_t function, size_t page)
{
    for (uintptr_t distance = SEARCH_STEP; distance < REACH && distance < function; distance += SEARCH_STEP) {
        long mapped = SYSCALL(mmap, (function - distance) / page * page, page, PROT_READ,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped < 0)
            return 0;
        if (is_near((uintptr_t)mapped, function))
            return (uintptr_t)mapped;
        SYSCALL(munmap, mapped, page);
    }
    return 0;
}

static struct stub_page *page_near(uintptr_t function, size_t page_size)
{
    for (struct stub_page *page = pages; page < pages + MOST_PAGES; page++) {
        if (!page->start && !(page->start = map_near(function, page_size)))
            break;
        if (page->used < page_size && is_near(page->start, function))
            return page;
    }
    return NULL;
}

/* The pages stay executable meanwhile, as this very code may be on one. */
static int write_code(uintptr_t address, const uint8_t *bytes, size_t size, size_t page)
{
    uintptr_t first = address / page * page;
    size_t length = address + size - first;
    int error = (int)SYSCALL(mprotect, first, length, PROT_READ | PROT_WRITE | PROT_EXEC);
    if (error)
        return error;
    iflame_copy((void *)address, bytes, size);
#ifdef ARCH_AARCH64
    __builtin___clear_cache((char *)address, (char *)address + size);
#endif
    SYSCALL(mprotect, first, length, PROT_READ | PROT_EXEC);
    return 0;
}

void iflame_divert_emit(struct divert_plan *plan, const void *bytes, size_t size)
{
    iflame_copy(plan->code + plan->code_size, bytes, size);
    plan->code_size += size;
}

int iflame_divert(uintptr_t function, uint32_t number, uintptr_t *original)
{
    size_t page = getauxval(AT_PAGESZ);
    struct stub_page *stubs = page_near(function, page);
    if (!stubs)
        return -ENOMEM;
    static struct divert_plan plan;
    plan.function = function;
    plan.stub = stubs->start + stubs->used;
    plan.number = number;
    plan.code_size = 0;
    if (!iflame_divert_plan(&plan))
        return -ENOEXEC;
    stubs->used += STUB_SIZE;
    *original = plan.original;
    int error = write_code(plan.stub, plan.code, plan.code_size, page);
    return error ? error : write_code(function, plan.patch, plan.patch_size, page);
}

#else

bool iflame_divert_holds(uintptr_t address)
{
    (void)address;
    return false;
}

int iflame_divert(uintptr_t function, uint32_t number, uintptr_t *original)
{
    (void)function;
    (void)number;
    *original = 0;
    return -ENOEXEC;
}

#endif
