#include "post/read/input.h"

#include "post/read/gunzip.h"
#include "post/support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Memory grows with the bytes that have arrived, not with the size that they claim. */
enum { READ_SIZE = 1 << 18, MAGIC_SIZE = 4 };

/* Below this, giving pages back costs more time than the memory is worth. */
enum { LEAST_DROP = 16 << 20 };

static const char *remedy_for(int number)
{
    if (number == ENOENT)
        return "Check the name. A program built with iflame-cc writes trace.bin in the folder that it runs "
               "in. For all ranks of a job, name that folder, as in 'iflame-report .'.";
    return number == EACCES ? "Ask the file's owner for permission to read it." : "Check the name.";
}

/* A socket, or another user's pipe, cannot be opened again by its name. */
static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

bool input_init(struct input *input, const char *path, struct error *error)
{
    /* Without O_NONBLOCK, opening a FIFO that nobody writes to would wait for ever. */
    int descriptor = is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                             : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    *input = (struct input){.path = path, .descriptor = descriptor};
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return fail(error, remedy_for(errno), "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail(error, "Name the traces in it, as in FOLDER/*.bin.", "%s: this is a folder", path);
    input->is_regular = S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0;
    input->was_locked = input_is_locked(input);
    return true;
}

void input_deinit(struct input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    gunzip_destroy(input->gunzip);
    error_deinit(&input->failure);
    free(input->bytes);
}

static size_t read_file(void *context, uint8_t *into, size_t size)
{
    struct input *input = context;
    while (!input->failure.cause) {
        ssize_t length = read(input->descriptor, into, size);
        if (length >= 0) {
            input->file_bytes_read += (size_t)length;
            return (size_t)length;
        }
        if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            fail(&input->failure, "Check the disk, or try a copy of the file.",
                 "%s: cannot read at byte %" PRIu64 ": %s", input->path, input->file_bytes_read,
                 strerror(errno));
    }
    return 0;
}

static size_t read_content(struct input *input, uint8_t *into, size_t size)
{
    if (input->has_ended)
        return 0;
    size_t length = input->gunzip ? gunzip_read(input->gunzip, into, size, &input->failure)
                                  : read_file(input, into, size);
    input->has_ended = length == 0;
    return length;
}

struct cursor input_load(struct input *input, uint64_t size)
{
    while (input->loaded < size && !input->has_ended) {
        input->bytes = grow(input->bytes, &input->capacity, input->loaded + READ_SIZE, 1);
        input->loaded += read_content(input, input->bytes + input->loaded, READ_SIZE);
    }
    return (struct cursor){input->bytes, size < input->loaded ? (size_t)size : input->loaded};
}

void input_unpack(struct input *input)
{
    if (!is_gzip(input_load(input, MAGIC_SIZE)))
        return;
    input->gunzip =
        gunzip_create(input->path, (struct cursor){input->bytes, input->loaded}, read_file, input);
    input->loaded = 0;
    input->is_regular = input->was_locked = input->has_ended = false;
}

size_t input_stream(struct input *input, void *into, size_t size)
{
    if (input->streamed == input->loaded)
        return read_content(input, into, size);
    size_t length = least_number(size, input->loaded - input->streamed);
    memcpy(into, input->bytes + input->streamed, length);
    input->streamed += length;
    return length;
}

bool input_check(const struct input *input, struct error *error)
{
    return !input->failure.cause || fail(error, input->failure.remedy, "%s", input->failure.cause);
}

/* A pipe has been loaded whole, to learn its size. */
static void drop_pages_before(struct input *input, size_t end)
{
    if (end - input->dropped < LEAST_DROP)
        return;
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *spare = input->bytes + input->dropped;
    size_t before_page = (page_size - (uintptr_t)spare % page_size) % page_size;
    madvise(spare + before_page, (end - input->dropped - before_page) / page_size * page_size, MADV_DONTNEED);
    input->dropped = end;
}

static void forget(struct input *input, size_t count)
{
    memmove(input->bytes, input->bytes + count, input->loaded - count);
    input->forgotten += count;
    input->loaded -= count;
    input->dropped = 0;
}

struct cursor input_move_to(struct input *input, uint64_t offset, size_t size)
{
    if (offset - input->forgotten + size > input->loaded)
        forget(input, least_number(offset - input->forgotten, input->loaded));
    size_t start = offset - input->forgotten;
    struct cursor bytes = input_load(input, start + size);
    if (!cursor_skip(&bytes, start))
        return (struct cursor){bytes.at, 0};
    drop_pages_before(input, start);
    return bytes;
}

void input_rewind(struct input *input)
{
    if (lseek(input->descriptor, 0, SEEK_SET) == 0) {
        input->file_bytes_read = input->forgotten = input->loaded = input->dropped = 0;
        input->has_ended = false;
    }
}

uint64_t input_size(struct input *input, uint64_t enough)
{
    struct stat status;
    if (input->is_regular && fstat(input->descriptor, &status) == 0)
        return (uint64_t)status.st_size;
    return input_load(input, enough).left;
}

bool is_range_locked(int descriptor, uint64_t start, uint64_t size)
{
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)start, .l_len = (off_t)size};
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool input_is_locked(const struct input *input)
{
    return input->is_regular && is_range_locked(input->descriptor, 0, 0);
}
