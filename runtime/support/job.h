/* The place of this process in a parallel job, as its launcher's variables tell it. */
#ifndef IFLAME_RUNTIME_SUPPORT_JOB_H
#define IFLAME_RUNTIME_SUPPORT_JOB_H

#include <stdbool.h>
#include <stdint.h>

struct job {
    bool has_others;     /* it is one of several ranks, or may be */
    uint64_t rank;       /* 0 outside a job */
    uint64_t rank_count; /* 0 if unknown */
    char name[64];       /* empty if unknown */
};

void iflame_job_read(struct job *job, char **environment);

#endif
