#include "runtime/openmp/entries.h"

#include "runtime/openmp/teams.h"

struct openmp_library iflame_openmp;

#define STAND_IN(name, handler)                                                                              \
    static uintptr_t iflame_##name(ENTRY_PARAMETERS)                                                         \
    {                                                                                                        \
        return handler(ENTRY_##name, ENTRY_WORDS);                                                           \
    }
OPENMP_ENTRIES(STAND_IN)

static void find_entry(enum openmp_entry entry, const char *name, uintptr_t stand_in)
{
    iflame_openmp.entries[entry] = (struct redirection){name, iflame_export_find(name).address, stand_in};
}

bool iflame_openmp_find(void)
{
    uintptr_t may_cancel = iflame_export_find("omp_get_cancellation").address;
    uintptr_t thread_number = may_cancel ? iflame_export_find("omp_get_thread_num").address : 0;
    if (!thread_number)
        return false;
    iflame_openmp.may_cancel = (int (*)(void))may_cancel;
    iflame_openmp.thread_number = (int (*)(void))thread_number;
    iflame_openmp.invoke_microtask = iflame_export_find("__kmp_invoke_microtask").address;
#define FIND(name, handler) find_entry(ENTRY_##name, #name, (uintptr_t)iflame_##name);
    OPENMP_ENTRIES(FIND)
    if (iflame_openmp.invoke_microtask) {
        find_entry(ENTRY_KMP_FORK_CALL, "__kmpc_fork_call", (uintptr_t)iflame_kmp_fork_call);
        find_entry(ENTRY_KMP_FORK_TEAMS, "__kmpc_fork_teams", (uintptr_t)iflame_kmp_fork_teams);
    }
    return true;
}

uintptr_t iflame_openmp_call(enum openmp_entry entry, const uintptr_t *words)
{
    return ((uintptr_t(*)(ENTRY_PARAMETERS))iflame_openmp.entries[entry].original)(
        words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7], words[8], words[9],
        words[10]);
}

__attribute__((noinline)) static uintptr_t wait_at_barrier(enum openmp_entry entry, uintptr_t first_word,
                                                           uintptr_t second_word)
{
    const struct construct_call call = ENTER_CONSTRUCT(&iflame_barrier);
    uintptr_t result =
        ((uintptr_t(*)(uintptr_t, uintptr_t))iflame_openmp.entries[entry].original)(first_word, second_word);
    iflame_construct_leave(&call);
    return result;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is an openmp_handler
uintptr_t iflame_openmp_barrier(enum openmp_entry entry, uintptr_t *words)
{
    return wait_at_barrier(entry, words[0], words[1]);
}

/* The threads of a cancelled region pass different numbers of barriers, so one more could hang them. */
void iflame_openmp_join(enum openmp_entry barrier, uintptr_t first_word, uintptr_t second_word)
{
    if (iflame_openmp.entries[barrier].original && !iflame_openmp.may_cancel())
        wait_at_barrier(barrier, first_word, second_word);
}
