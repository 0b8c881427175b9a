#include "tests/export/consumers.h"

#include <math.h>

enum { ROWS_MAX = 16, DEPTH_MAX = 256 };

void export_sample(write_function *write, const char *path)
{
    struct view view;
    struct error error = {0};
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    sample_view(&view);
    ck_assert_msg(write(out, &view, &sample.options, &error), "%s", error.cause);
    ck_assert_int_eq(fclose(out), 0);
    view_deinit(&view);
}

const char *decode_pprof(const char *path, bool details)
{
    return run("gunzip < %s > plain && " PROTOC "--decode" PPROF_MESSAGE " < plain > decoded && "
               "awk -v details=%d -f \"$SOURCE_ROOT/tests/export/decode_pprof.awk\" decoded",
               path, details);
}

const char *annotate(const char *options_and_path)
{
    struct outcome outcome =
        shell("callgrind_annotate --auto=no --threshold=100 %s > annotated && "
              "sed -E 's/\\( *[0-9.]+%%\\)//g; s/([0-9]),([0-9])/\\1\\2/g; s/ +/ /g; s/^ //' annotated",
              options_and_path);
    ck_assert_str_eq(outcome.err, "");
    ck_assert_int_eq(outcome.status, 0);
    return outcome.out;
}

static const char *text_at(json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    ck_assert_msg(value, "%s is no text", key);
    return value;
}

struct row {
    double pid, tid;
    long long ends[DEPTH_MAX];
    int depth;
};

static void check_nesting(struct row *row, long long start, long long end)
{
    while (row->depth && row->ends[row->depth - 1] <= start)
        row->depth--;
    ck_assert_int_ge(end, start);
    if (row->depth)
        ck_assert_int_le(end, row->ends[row->depth - 1]);
    ck_assert_int_lt(row->depth, DEPTH_MAX);
    row->ends[row->depth++] = end;
}

json_t *load_chrome_trace(const char *path)
{
    json_t *trace = parse_json(read_file(path));
    json_t *events = json_object_get(trace, "traceEvents");
    struct row rows[ROWS_MAX];
    int row_count = 0;
    double named_pid = -1;
    long long previous = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        double pid = number_at(event, "pid"), tid = number_at(event, "tid");
        long long start = llround(number_at(event, "ts") * 1000);
        ck_assert_int_ge(start, previous);
        previous = start;
        if (strcmp(text_at(event, "name"), "process_name") == 0) {
            named_pid = pid;
            continue;
        }
        if (strcmp(text_at(event, "name"), "thread_name") == 0) {
            ck_assert(pid == named_pid && row_count < ROWS_MAX);
            rows[row_count++] = (struct row){.pid = pid, .tid = tid};
        }
        int at = 0;
        while (at < row_count && (rows[at].pid != pid || rows[at].tid != tid))
            at++;
        ck_assert_int_lt(at, row_count);
        if (strcmp(text_at(event, "ph"), "X") == 0)
            check_nesting(&rows[at], start, start + llround(number_at(event, "dur") * 1000));
    }
    return trace;
}

size_t find_events(json_t *trace, const char *name, json_t **first)
{
    json_t *events = json_object_get(trace, "traceEvents");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        if (strcmp(text_at(json_array_get(events, i), "name"), name) == 0 && count++ == 0 && first)
            *first = json_array_get(events, i);
    return count;
}
