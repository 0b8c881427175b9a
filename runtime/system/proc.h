/* What /proc says about processes and threads. Each call has an answer for when it is missing. */
#ifndef IFLAME_PROC_H
#define IFLAME_PROC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Either may be 0 under a seccomp filter that forbids asking. */
uint32_t iflame_pid(void);
uint32_t iflame_tid(void);

struct process_facts {
    uint64_t start; /* in clock ticks since boot */
    uint32_t parent;
};

/* All 0 if the process has ended or cannot be seen. */
struct process_facts iflame_process_facts(uint32_t pid);

/* How many threads this process has, or 0. */
uint32_t iflame_thread_count(void);

/* In bytes, as RLIMIT_AS and RLIMIT_DATA count them; or 0. */
struct process_size {
    uint64_t all, data;
};

struct process_size iflame_process_size(void);

/* How many mappings a process may have. */
uint64_t iflame_most_mappings(void);

/* The pid that the system gave out last, or 0. */
uint32_t iflame_newest_pid(void);

/* A number that grows when the calling thread gets a seccomp filter, or 0. Needs the process lock. */
uint64_t iflame_seccomp_level(void);

/* The name of one of this process's threads. */
bool iflame_thread_name(uint32_t tid, char *name, size_t size);

/* Where the file that is mapped at `address` is now, if it has been moved. Needs the process lock. */
bool iflame_mapped_path(const void *address, size_t mapped_size, char *path, size_t size);

#endif
