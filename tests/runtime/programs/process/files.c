/* Programs that meet their own trace: they write a file of its name, or run out of what it needs. */
#include "tests/runtime/programs/scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Leaves the flush to exit. */
static void write_by_stream(const char *mode)
{
    FILE *stream = fopen("trace.bin", mode);
    REQUIRE(stream && fputs("mine\n", stream) >= 0);
}

static void write_by_descriptor(int descriptor)
{
    REQUIRE(descriptor >= 0 && write(descriptor, "mine\n", 5) == 5);
}

static void write_in_child(void)
{
    if (fork() == 0) {
        write_by_stream("a");
        exit(0);
    }
    wait(NULL);
}

static void write_own_file(void)
{
    const char *how = arguments[0];
    branch(4);
    if (strlen(how) <= 2)
        write_by_stream(how);
    else if (strcmp(how, "open") == 0)
        write_by_descriptor(open("./trace.bin", O_WRONLY | O_CREAT, 0644));
    else if (strcmp(how, "openat") == 0)
        write_by_descriptor(openat(open(".", O_PATH), "trace.bin", O_WRONLY | O_CREAT | O_EXCL, 0644));
    else if (strcmp(how, "bare") == 0)
        write_by_descriptor(
            (int)syscall(SYS_openat, AT_FDCWD, "trace.bin", O_WRONLY | O_CREAT | O_TRUNC, 0644));
    else if (strcmp(how, "read") == 0)
        write_by_stream(fopen("trace.bin", "r") ? "r" : "w");
    else if (strcmp(how, "child") == 0)
        write_in_child();
    else
        REQUIRE(system("echo mine >other && mv other trace.bin") == 0);
    branch(10);
    print_tallies();
}

/* The child holds its parent's records until its first call, which comes after the command. */
static void outlive_parent(void)
{
    int ends[2];
    branch(8);
    REQUIRE(pipe(ends) == 0);
    if ((argument(1) ? _Fork() : fork()) > 0)
        return;
    close(ends[1]);
    REQUIRE(read(ends[0], ends, 1) == 0 && system(arguments[0]) == 0);
    call_leaf(5);
    puts("alive");
}

/* Long enough for the runtime to try again, and busy enough for it to be sampled. */
UNHOOKED static void let_time_pass(void)
{
    for (int i = 0; i < 30; i++) {
        sleep_ms(20);
        for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 200;)
            continue;
        leaf();
    }
}

APART static void afterwards(void)
{
    call_leaf(7);
}

static pthread_barrier_t turn;

static void *latecomer(void *unused)
{
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    let_time_pass();
    afterwards();
    return unused;
}

/* A thread starts while the trace cannot grow. */
static void run_out_of_descriptors(void)
{
    struct rlimit before;
    pthread_t thread;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, before.rlim_max});
    branch(11);
    pthread_barrier_init(&turn, NULL, 2);
    REQUIRE(!pthread_create(&thread, NULL, latecomer, NULL));
    pthread_barrier_wait(&turn);
    setrlimit(RLIMIT_NOFILE, &before);
    pthread_barrier_wait(&turn);
    pthread_join(thread, NULL);
    afterwards();
    print_tallies();
}

/* Runs a command that mends or harms the trace's place, and ends by the signal that follows it. */
static void go_on_after(void)
{
    call_leaf(3);
    REQUIRE(system(arguments[0]) == 0);
    branch(9);
    let_time_pass();
    print_tallies();
    fflush(stdout);
    raise((int)argument(1));
}

static void need_the_disk(void)
{
    branch(14);
    REQUIRE(system(arguments[0]) == 0);
    branch(14);
    print_tallies();
}

int main(int argc, char **argv)
{
    OFFER(write_own_file);
    OFFER(outlive_parent);
    OFFER(run_out_of_descriptors);
    OFFER(go_on_after);
    OFFER(need_the_disk);
    return 0;
}
