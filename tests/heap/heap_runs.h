/* Reads what IFLAME_ALLOC=on has recorded. `traces` is as in tests/runtime/runs.h. */
#ifndef IFLAME_TESTS_HEAP_RUNS_H
#define IFLAME_TESTS_HEAP_RUNS_H

#include "tests/runtime/runs.h"

#define HEAP_PROGRAMS "\"$SOURCE_ROOT\"/tests/heap/programs/"
#define ON "IFLAME_ALLOC=on "

/* The folded stacks by a weight, of those that match an extended regular expression. */
static inline const char *weighed(const char *traces, const char *weight, const char *pattern)
{
    return run("iflame-report --folded --weight %s %s >folded && sed -En '/%s/p' folded", weight, traces,
               pattern);
}

/* The values of a jq filter over one heap's JSON, with spaces between them. */
static inline const char *heap_facts(const char *traces, const char *heap, const char *filter)
{
    return run("iflame-report --json %s >json && "
               "jq -j '[.heaps[] | select(.name == \"%s\") | %s | tostring] | join(\" "
               "\")' json",
               traces, heap, filter);
}

#endif
