/* The runtime stands in for the functions by which compiled code enters an OpenMP library: those of gcc's
 * libgomp, and those of LLVM's libomp, which has both. runtime/meson.build lists these *entries*.
 *
 * All their arguments are integers or pointers. So each is taken as the same number of words, of which the
 * last may be whatever the caller has on its stack, and is passed on like that. */
#ifndef IFLAME_OPENMP_ENTRIES_H
#define IFLAME_OPENMP_ENTRIES_H

#include "runtime/openmp_entries.h"
#include "runtime/system/exports.h"

#define ENTRY_PARAMETERS                                                                                     \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, uintptr_t h,  \
        uintptr_t i, uintptr_t j, uintptr_t k
#define ENTRY_WORDS ((uintptr_t[]){a, b, c, d, e, f, g, h, i, j, k})

#define ENTRY_NUMBER(name, handler) ENTRY_##name,
enum openmp_entry { OPENMP_ENTRIES(ENTRY_NUMBER) ENTRY_KMP_FORK_CALL, ENTRY_KMP_FORK_TEAMS, ENTRY_COUNT };

/* What a library is asked about the calling thread's team. */
struct team_queries {
    int (*thread_number)(void);
    int (*size)(void);
    int (*may_cancel)(void);
};

/* The libraries' own functions. gcc's entries and clang's may be those of different libraries. */
extern struct openmp_library {
    struct redirection entries[ENTRY_COUNT];
    struct team_queries gomp, kmp;
    uintptr_t invoke_microtask;
} iflame_openmp;

/* Fills that in from the modules that are loaded. Returns false if none is an OpenMP library. Takes the
 * loader's lock. */
bool iflame_openmp_find(void);

/* Calls the library's own entry. */
uintptr_t iflame_openmp_call(enum openmp_entry entry, const uintptr_t *words);

/* What is done in place of each kind of entry. These may change the words. */
typedef uintptr_t openmp_handler(enum openmp_entry entry, uintptr_t *words);
openmp_handler iflame_openmp_barrier, iflame_gomp_region, iflame_gomp_task, iflame_kmp_task;
void iflame_kmp_fork_call(void *place, int count, void (*microtask)(void), ...);
void iflame_kmp_fork_teams(void *place, int count, void (*microtask)(void), ...);

/* Meets the team at the end of a region. See frames.h. */
void iflame_openmp_join(const struct team_queries *team, enum openmp_entry barrier, uintptr_t first_word,
                        uintptr_t second_word);

#endif
