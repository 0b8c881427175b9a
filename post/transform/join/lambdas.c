#include "post/transform/join/lambdas.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

static int compare_files(const struct frame *a, const struct frame *b)
{
    return strcmp(base_name(a->file), base_name(b->file));
}

static int compare_positions(const struct frame *a, const struct frame *b)
{
    int order = compare_files(a, b);
    return order ? order : compare_numbers(b->line, a->line);
}

static int compare_frames(const void *left, const void *right, void *context)
{
    const struct frame *a = (const struct frame *)context + *(const uint32_t *)left;
    const struct frame *b = (const struct frame *)context + *(const uint32_t *)right;
    int order = compare_positions(a, b);
    return order ? order : compare_numbers(a->id, b->id);
}

void lambdas_init(struct lambdas *lambdas, const struct frames *frames, const bool *is_counted)
{
    *lambdas = (struct lambdas){.frames = allocate(frames->count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < frames->count; i++)
        if (is_counted[i] && frames->items[i].file && strstr(frames->items[i].name, "}::operator()"))
            lambdas->frames[lambdas->count++] = i;
    qsort_r(lambdas->frames, lambdas->count, sizeof(uint32_t), compare_frames, frames->items);
}

void lambdas_deinit(struct lambdas *lambdas)
{
    free(lambdas->frames);
}

uint32_t lambdas_find(const struct lambdas *lambdas, const struct frames *frames, uint32_t frame,
                      uint32_t most, const uint32_t **found)
{
    const struct frame *wanted = &frames->items[frame];
    if (!wanted->file || wanted->kind != FRAME_FUNCTION || !is_bare_call_operator(wanted->name))
        return 0;
    uint32_t first = 0;
    for (uint32_t end = lambdas->count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (compare_positions(&frames->items[lambdas->frames[middle]], wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    *found = lambdas->frames + first;
    uint32_t count = 0;
    while (count < most && first + count < lambdas->count &&
           compare_files(&frames->items[(*found)[count]], wanted) == 0)
        count++;
    return count;
}
