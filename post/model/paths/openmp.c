#include "post/model/paths/openmp.h"

#include <fnmatch.h>

static bool matches(const char *pattern, const char *text)
{
    return text && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool frame_is_region(const struct frame *frame)
{
    return frame->kind == FRAME_FUNCTION &&
           (ends_with(frame->name, REGION_SUFFIX) || ends_with(frame->name, LEAGUE_SUFFIX));
}

bool frame_is_barrier(const struct frame *frame)
{
    return strcmp(frame->name, BARRIER_NAME) == 0;
}

bool frame_is_construct(const struct frame *frame)
{
    return frame_is_region(frame) || (frame->kind == FRAME_FUNCTION &&
                                      (ends_with(frame->name, TASK_SUFFIX) || frame_is_barrier(frame)));
}

bool is_openmp_entry(const char *name)
{
    return matches("@(GOMP_*|__kmpc_*|omp_get_thread_num|omp_get_num_threads)", name);
}

bool frame_is_openmp_wait(const struct frame *frame)
{
    return frame_is_barrier(frame) || strcmp(frame->name, IDLE_TEAM_NAME) == 0 ||
           is_openmp_entry(frame->name) || matches("omp_set?(_nest)_lock?(_)", frame->name) ||
           matches("lib@(gomp|omp|iomp5)[-.]*", frame->module);
}
