#include "runtime/openmp/entries.h"

#include "runtime/openmp/frames.h"
#include "runtime/support/text.h"

struct openmp_library iflame_openmp;

#define STAND_IN(name, handler)                                                                              \
    static uintptr_t iflame_##name(ENTRY_PARAMETERS)                                                         \
    {                                                                                                        \
        return handler(ENTRY_##name, ENTRY_WORDS);                                                           \
    }
OPENMP_ENTRIES(STAND_IN)

static const char gomp_sign[] = "GOMP_parallel", kmp_sign[] = "__kmp_invoke_microtask";

/* Returns false if no library has this sign, or it lacks a query. */
static bool find_queries(struct team_queries *team, const char *sign)
{
    uintptr_t size = iflame_export_beside(sign, "omp_get_num_threads");
    uintptr_t thread_number = size ? iflame_export_beside(sign, "omp_get_thread_num") : 0;
    uintptr_t may_cancel = thread_number ? iflame_export_beside(sign, "omp_get_cancellation") : 0;
    if (may_cancel)
        *team = (struct team_queries){(int (*)(void))thread_number, (int (*)(void))size,
                                      (int (*)(void))may_cancel};
    return may_cancel;
}

bool iflame_openmp_find(void)
{
#define ROW(name, handler) {#name, (any_stand_in *)iflame_##name},
    typedef void any_stand_in(void);
    static const struct {
        const char *name;
        any_stand_in *stand_in;
    } rows[ENTRY_COUNT] = {OPENMP_ENTRIES(ROW){"__kmpc_fork_call", (any_stand_in *)iflame_kmp_fork_call},
                           {"__kmpc_fork_teams", (any_stand_in *)iflame_kmp_fork_teams}};
    if (!find_queries(&iflame_openmp.gomp, gomp_sign)) /* LLVM's library has that too */
        return false;
    bool has_kmp = find_queries(&iflame_openmp.kmp, kmp_sign);
    iflame_openmp.invoke_microtask = iflame_export_find(kmp_sign).address;
    for (int i = 0; i < ENTRY_COUNT; i++) {
        const char *sign = iflame_after(rows[i].name, "GOMP_") ? gomp_sign : has_kmp ? kmp_sign : NULL;
        iflame_openmp.entries[i] = (struct redirection){
            rows[i].name, sign ? iflame_export_beside(sign, rows[i].name) : 0, (uintptr_t)rows[i].stand_in};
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

/* The threads of a cancelled region pass different numbers of barriers, so one more could hang them. In a
 * team of one there is nothing to time, and LLVM's library may abort. */
void iflame_openmp_join(const struct team_queries *team, enum openmp_entry barrier, uintptr_t first_word,
                        uintptr_t second_word)
{
    if (iflame_openmp.entries[barrier].original && team->size() > 1 && !team->may_cancel())
        wait_at_barrier(barrier, first_word, second_word);
}
