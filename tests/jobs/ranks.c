/* Rank 2 makes four times the steps of the others, and each of its steps takes long. */
#include <mpi.h>
#include <unistd.h>

enum { SLOW_RANK = 2, STEPS = 10, SLOW_STEP_US = 20000 };

static void step(int rank)
{
    usleep(rank == SLOW_RANK ? SLOW_STEP_US : 0);
}

static void solve(int rank)
{
    for (int i = 0; i < (rank == SLOW_RANK ? 4 * STEPS : STEPS); i++)
        step(rank);
}

static void exchange(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    solve(rank);
    exchange();
    return MPI_Finalize();
}
