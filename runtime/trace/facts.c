#include "runtime/trace/facts.h"

#include "runtime/settings/settings.h"
#include "runtime/system/kernel.h"
#include "runtime/system/machine.h"
#include "runtime/trace/records.h"

#include <sys/utsname.h>

enum { FACT_SIZE = 64 };

static void store_fact(const char *key, const char *value)
{
    if (*value)
        iflame_records_add_property(0, key, value);
}

/* A forked child keeps its parent's answers: a seccomp filter may since have forbidden the questions. */
static void store_processors(void)
{
    static char model[FACT_SIZE], count[FACT_SIZE];
    static bool asked;
    if (!asked) {
        struct text text = TEXT_IN(model);
        iflame_append_cpu_model(&text);
        text = TEXT_IN(count);
        iflame_append_cpu_count(&text);
        asked = true;
    }
    store_fact("cpu", model);
    store_fact("cpu-count", count);
}

static void store_number(const char *key, uint64_t number)
{
    char digits[24];
    struct text text = TEXT_IN(digits);
    iflame_append_number(&text, number);
    iflame_records_add_property(0, key, digits);
}

static void store_job(const struct job *job)
{
    if (!job->has_others)
        return;
    store_number("rank", job->rank);
    if (job->rank_count > job->rank)
        store_number("ranks", job->rank_count);
    if (*job->name)
        iflame_records_add_property(0, "job", job->name);
}

void iflame_store_run_facts(void)
{
    const char *end = iflame_settings.arguments + iflame_settings.arguments_size;
    for (const char *argument = iflame_settings.arguments; argument < end;
         argument += iflame_length(argument) + 1)
        iflame_records_add_property(0, "argument", argument);
    static struct utsname system;
    SYSCALL(uname, &system);
    iflame_records_add_property(0, "host", system.nodename);
    store_processors();
    char load[FACT_SIZE];
    struct text text = TEXT_IN(load);
    iflame_append_load(&text);
    store_fact("load", load);
    store_fact("tags", iflame_settings.tags);
    store_job(&iflame_settings.job);
}
