#include "post/read/foreign.h"
#include "post/read/format.h"
#include "post/read/stored.h"

#include <stdlib.h>

enum { RECOGNITION_SIZE = 4096 };

struct reader *reader_create(const struct format *const *formats, const struct read_options *options)
{
    struct reader *reader = allocate(1, sizeof(*reader));
    reader->formats = formats;
    reader->options = *options;
    return reader;
}

void reader_destroy(struct reader *reader)
{
    if (!reader)
        return;
    module_cache_deinit(&reader->modules);
    identities_deinit(&reader->identities);
    counted_functions_deinit(&reader->counted);
    region_pairing_deinit(&reader->regions);
    free(reader->executable_name);
    free(reader);
}

void reader_pair_executables(struct reader *reader)
{
    reader->pairs_executables = true;
}

static bool check_since(const struct reader *reader, const struct profile *profile, struct error *error)
{
    return !reader->snapshot || !profile->last_run->is_imported ||
           fail(error, "To compare two profiles, give both to 'iflame-report diff'.",
                "%s: --since needs an iflame trace, and this is %s", profile->last_run->input,
                profile->last_run->format);
}

static bool read_input(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error)
{
    struct cursor start = input_load(input, RECOGNITION_SIZE);
    if (start.left == 0)
        return fail(error,
                    "Check the command that wrote it. If that was a recorded program, its disk may be full.",
                    "%s: the file is empty", input->path);
    const struct foreign_format *foreign = foreign_binary_format(start);
    for (const struct format *const *format = reader->formats; !foreign && *format; format++)
        if ((*format)->recognizes(start))
            return (*format)->read(reader, input, profile, error) && check_since(reader, profile, error);
    return refuse_foreign(input, foreign, error);
}

static bool holds_trace(struct input *input)
{
    struct cursor start = input_load(input, RECOGNITION_SIZE);
    return start.left > 0 && starts_like_trace(start);
}

bool file_is_trace(const char *path)
{
    SCOPED(input_deinit) struct input input;
    SCOPED(error_deinit) struct error error = {0};
    if (!input_init(&input, path, &error) || !input.is_regular)
        return false;
    input_unpack(&input);
    return holds_trace(&input);
}

bool open_input(struct input *input, const char *path, uint64_t preload, struct error *error)
{
    if (!stored_input_init(input, path, error))
        return false;
    input_unpack(input);
    if (input->is_regular && holds_trace(input))
        input_load(input, preload);
    return true;
}

bool reader_read_input(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error)
{
    bool done = read_input(reader, input, profile, error);
    return input_check(input, error) && done;
}

bool reader_read_since(struct reader *reader, const char *path, const char *snapshot, struct profile *profile,
                       struct error *error)
{
    SCOPED(input_deinit) struct input input;
    reader->snapshot = snapshot;
    return open_input(&input, path, 0, error) && reader_read_input(reader, &input, profile, error);
}

bool reader_read(struct reader *reader, const char *path, struct profile *profile, struct error *error)
{
    return reader_read_since(reader, path, NULL, profile, error);
}
