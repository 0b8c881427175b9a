#include "tests/fleet/traces.h"

/* Check has a macro of the name of post/'s function. */
#undef fail
#include "post/formats/saved/saved.h"

#include <stdlib.h>
#include <xxhash.h>

static pid_t service;
static FILE *orders, *answers;

void build_service(void)
{
    run("test -x ../service || iflame-cc -O1 \"$SOURCE_ROOT\"/tests/fleet/program/service.c -o ../service");
}

void service_start(const char *variables)
{
    build_service();
    run("rm -f orders answers && mkfifo orders answers");
    service = spawn("exec env %s ../service <orders >answers", variables);
    orders = fopen("orders", "we");
    answers = fopen("answers", "re");
    ck_assert(orders && answers);
}

void service_work(int depth)
{
    fprintf(orders, "%d", depth);
    fflush(orders);
    ck_assert_int_eq(getc(answers), '.');
}

void service_stop(void)
{
    fclose(orders);
    fclose(answers);
    ck_assert_int_eq(wait_for(service), 0);
}

static void add_path(struct profile *profile, struct tree *tree, const struct made_up_path *path)
{
    uint32_t node = ROOT_NODE;
    for (char *rest = (char *)text("%s", path->names), *name; (name = strsep(&rest, ";"));) {
        const struct frame frame = {.id = XXH3_64bits(name, strlen(name)), .name = name, .module = "made-up"};
        node = tree_child(tree, node, frames_intern(&profile->frames, &frame));
    }
    measures_record(&tree->nodes[node].measures, METRIC_CALLS, path->calls);
    measures_record(&tree->nodes[node].measures, METRIC_SELF_NS, path->self_ns);
}

void save_made_up(const char *path, struct made_up trace)
{
    struct profile profile;
    profile_init(&profile);
    struct run *made = profile_add_run(&profile, path);
    made->host = "here";
    made->pid = trace.pid;
    made->start_unix_ns = MADE_UP_START * UINT64_C(1000000000);
    made->duration_ns = trace.seconds * 1000000000;
    made->ending = trace.ending;
    struct thread *thread = profile_add_thread(&profile, made, "main", trace.pid);
    for (const struct made_up_path *each = trace.paths; each->names; each++)
        add_path(&profile, &thread->tree, each);
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    saved_write(out, &profile);
    ck_assert_int_eq(fclose(out), 0);
    profile_deinit(&profile);
}
