#include "runtime/support/job.h"

#include "runtime/support/text.h"

/* A launcher passes on the variables of the one that started it, so the inner ones come first: Open MPI
 * starts its daemons through Cray's PALS, and any may run in a Slurm job. PALS does not tell the number of
 * ranks, but srun sets its variables too. */
static const struct launcher {
    const char *rank, *rank_count;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"PALS_RANKID", "SLURM_STEP_NUM_TASKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static bool read_number(char **environment, const char *name, uint64_t *number)
{
    const char *value = iflame_variable(environment, name);
    return value && iflame_parse_number(value, number);
}

/* Slurm gives a batch script the variables of a task 0, though it has started no tasks. */
static bool is_batch_script(char **environment)
{
    const char *kind = iflame_variable(environment, "ENVIRONMENT");
    return kind && iflame_equal(kind, "BATCH") && !iflame_variable(environment, "SLURM_STEP_ID");
}

void iflame_job_read(struct job *job, char **environment)
{
    const struct launcher *launcher = launchers;
    while (!read_number(environment, launcher->rank, &job->rank))
        if (++launcher == launchers + sizeof launchers / sizeof launchers[0])
            return;
    bool by_slurm = iflame_equal(launcher->rank, "SLURM_PROCID");
    if (!read_number(environment, launcher->rank_count, &job->rank_count) && by_slurm)
        read_number(environment, "SLURM_NTASKS", &job->rank_count);
    job->has_others = job->rank > 0 || !(job->rank_count == 1 || (by_slurm && is_batch_script(environment)));

    static const char *const job_names[] = {"PMIX_NAMESPACE", "SLURM_JOB_ID", "PALS_APID"};
    const char *name = NULL;
    for (size_t i = 0; !name && i < sizeof job_names / sizeof job_names[0]; i++)
        name = iflame_variable(environment, job_names[i]);
    struct text text = TEXT_IN(job->name);
    iflame_append(&text, name ? name : "");
}
