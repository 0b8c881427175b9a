#include "tests/saved/exercise.h"

#include "post/commands/readers.h"
#include "post/formats/saved/format.h"
#include "post/formats/saved/saved.h"
#include "post/support/text.h"
#include "runtime/trace_format.h"

#undef NDEBUG
#include <assert.h>
#include <endian.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

void seal_saved(uint8_t *bytes, size_t size)
{
    uint8_t *end = bytes + size - END_RECORD_SIZE;
    uint64_t checksum = htole64(XXH3_64bits(bytes, size - END_RECORD_SIZE));
    end[0] = SAVED_END;
    end[1] = sizeof(checksum);
    memcpy(end + 2, &checksum, sizeof(checksum));
}

bool read_bytes(struct profile *profile, const void *bytes, size_t size, const struct read_options *options,
                struct error *error)
{
    int descriptor = memfd_create("input", MFD_CLOEXEC);
    ssize_t written = write(descriptor, bytes, size);
    assert(written == (ssize_t)size);
    char *path = allocate_text("/proc/self/fd/%d", descriptor);
    struct reader *reader = reader_create(input_formats, options);
    profile_init(profile);
    bool opened = reader_read(reader, path, profile, error);
    assert(opened ? profile->run_count >= 1 : error->cause && error->remedy);
    reader_destroy(reader);
    free(path);
    close(descriptor);
    return opened;
}

static void save_and_read(const struct profile *profile, const struct read_options *options)
{
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    saved_write(buffer.stream, profile);
    char *bytes = text_buffer_close(&buffer);
    struct profile again;
    struct error error = {0};
    bool opened = read_bytes(&again, bytes, buffer.length, options, &error);
    assert(opened && again.run_count == profile->run_count);
    profile_deinit(&again);
    free(bytes);
}

bool exercise_saved(const uint8_t *bytes, size_t size)
{
    static const char start[SAVED_HEADER_SIZE] = TRACE_MAGIC "\xe9\x03";
    if (size < sizeof(start) + END_RECORD_SIZE || memcmp(bytes, start, sizeof(start)) != 0)
        return false;
    uint8_t *copy = memcpy(allocate(size, 1), bytes, size);
    seal_saved(copy, size);
    const struct read_options options = {.lines = true, .timeline = TIMELINE_EVENTS};
    struct profile profile;
    struct error error = {0};
    if (read_bytes(&profile, copy, size, &options, &error))
        save_and_read(&profile, &options);
    error_deinit(&error);
    profile_deinit(&profile);
    free(copy);
    return true;
}
