/* Waits for the pages of a file in its own code, each time just before a library call that does not wait. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SIZE = 16 << 20, STEP = 64 << 10 };

static void touch(const volatile char *bytes)
{
    for (int at = 0; at < SIZE; at += STEP)
        if (bytes[at] == 0)
            getppid();
}

int main(void)
{
    int file = open("pages", O_RDONLY);
    char *bytes = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED || fsync(file) || posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) ||
        madvise(bytes, SIZE, MADV_RANDOM))
        return 1;
    touch(bytes);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    puts(usage.ru_majflt >= SIZE / STEP && usage.ru_nvcsw >= SIZE / STEP ? "waited" : "did not wait");
}
