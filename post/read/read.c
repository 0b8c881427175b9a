#include "post/pprof/read.h"
#include "post/read/format.h"
#include "post/read/import/hpl.h"
#include "post/read/import/text.h"
#include "post/read/stored.h"
#include "post/saved/saved.h"

#include <stdlib.h>

enum { RECOGNITION_SIZE = 4096 };

static const struct format *const formats[] = {&saved_format, &trace_format, &pprof_format, &hpl_format,
                                               &text_format};

/* What people name by mistake. */
static const struct {
    const char *start;
    size_t length;
    const char *what, *remedy;
} lookalikes[] = {
    {"\177ELF", 4, "a program", "Run it, and name the trace.bin that it writes."},
    {"PERFILE2", 8, "perf's binary data", "Convert it: perf script -i FILE | iflame-report -"},
    {"JAVA PROFILE 1.0.1", 19, "binary HPROF", "Record with -agentlib:hprof=cpu=samples,format=a."},
    {"JAVA PROFILE 1.0.2", 19, "binary HPROF", "Record with -agentlib:hprof=cpu=samples,format=a."},
};

struct reader *reader_create(const struct read_options *options)
{
    struct reader *reader = allocate(1, sizeof(*reader));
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
    free(reader->executable_name);
    free(reader);
}

void reader_pair_executables(struct reader *reader)
{
    reader->pairs_executables = true;
}

bool refuse_unknown_format(const struct input *input, struct error *error)
{
    return fail(error,
                "Name the trace.bin that a program built with iflame-cc writes when it runs. iflame-report "
                "also reads "
                "folded stacks, 'perf script' text, pprof, HPROF text and Honest Profiler logs.",
                "%s: this is not an iflame trace, nor a profile in a known format", input->path);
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
        return fail(error, "Run the program again, and check that the disk has room for its trace.",
                    "%s: the file is empty", input->path);
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (start.left >= lookalikes[i].length &&
            memcmp(start.at, lookalikes[i].start, lookalikes[i].length) == 0)
            return fail(error, lookalikes[i].remedy, "%s: this is %s, not an iflame trace", input->path,
                        lookalikes[i].what);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognizes(start))
            return formats[i]->read(reader, input, profile, error) && check_since(reader, profile, error);
    return refuse_unknown_format(input, error);
}

static bool holds_trace(struct input *input)
{
    struct cursor start = input_load(input, RECOGNITION_SIZE);
    return start.left > 0 && trace_format.recognizes(start);
}

bool file_is_trace(const char *path)
{
    struct input input;
    struct error error = {0};
    bool is_trace = false;
    if (input_init(&input, path, &error) && input.is_regular) {
        input_unpack(&input);
        is_trace = holds_trace(&input);
    }
    input_deinit(&input);
    error_deinit(&error);
    return is_trace;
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

bool reader_read(struct reader *reader, const char *path, struct profile *profile, struct error *error)
{
    struct input input;
    bool done = open_input(&input, path, 0, error) && reader_read_input(reader, &input, profile, error);
    input_deinit(&input);
    return done;
}

bool reader_read_since(struct reader *reader, const char *path, const char *snapshot, struct profile *profile,
                       struct error *error)
{
    reader->snapshot = snapshot;
    bool done = reader_read(reader, path, profile, error);
    reader->snapshot = NULL;
    return done;
}
