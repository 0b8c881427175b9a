#include "post/read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Memory grows with the bytes that have arrived, not with the size that they claim. */
enum { READ_SIZE = 1 << 18 };

static const char *remedy_for(int number)
{
    if (number == ENOENT)
        return "Check the name. A program built with iflame-cc writes trace.bin in the folder that it runs "
               "in.";
    return number == EACCES ? "Ask the file's owner for permission to read it." : "Check the name.";
}

bool input_init(struct input *input, const char *path, struct error *error)
{
    /* Without O_NONBLOCK, opening a FIFO that nobody writes to would wait for ever. */
    *input =
        (struct input){.path = path, .descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY)};
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return fail(error, remedy_for(errno), "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail(error, "Name the traces in it, as in FOLDER/*.bin.", "%s: this is a folder", path);
    fcntl(input->descriptor, F_SETFL, 0);
    input->is_regular = S_ISREG(status.st_mode);
    input->was_locked = input_is_locked(input);
    return true;
}

void input_deinit(struct input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    free(input->bytes);
}

struct cursor input_load(struct input *input, uint64_t size)
{
    while (input->loaded < size && !input->read_errno) {
        input->bytes = grow(input->bytes, &input->capacity, input->loaded + READ_SIZE, 1);
        ssize_t length = read(input->descriptor, input->bytes + input->loaded, READ_SIZE);
        if (length == 0)
            break;
        if (length > 0)
            input->loaded += (size_t)length;
        else if (errno != EINTR)
            input->read_errno = errno;
    }
    return (struct cursor){input->bytes, size < input->loaded ? (size_t)size : input->loaded};
}

void input_pack(struct input *input, uint64_t offset, size_t count, size_t stride, size_t item_size)
{
    uint8_t *array = input->bytes + offset;
    for (size_t i = 1; i < count; i++)
        memmove(array + i * item_size, array + i * stride, item_size);

    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *spare = array + count * item_size;
    size_t spare_size = count * (stride - item_size);
    size_t before_page = (page_size - (uintptr_t)spare % page_size) % page_size;
    if (spare_size >= before_page + page_size)
        madvise(spare + before_page, (spare_size - before_page) / page_size * page_size, MADV_DONTNEED);
}

void input_rewind(struct input *input)
{
    if (lseek(input->descriptor, 0, SEEK_SET) == 0)
        input->loaded = 0;
}

uint64_t input_size(struct input *input, uint64_t enough)
{
    struct stat status;
    if (input->is_regular && fstat(input->descriptor, &status) == 0)
        return (uint64_t)status.st_size;
    return input_load(input, enough).left;
}

bool input_is_locked(const struct input *input)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return input->is_regular && fcntl(input->descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
