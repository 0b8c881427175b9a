#include "post/identity/pairing.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

/* The functions that one list of runs has, chained by a key. ROOT_FRAME ends a chain. */
struct chains {
    struct map firsts;
    uint32_t *next;
};

struct pairing {
    const struct frames *frames;
    struct map main_modules; /* by a hash of the file name */
    struct chains by_name;
    struct chains by_position;
};

static bool has_position(const struct frame *frame)
{
    return frame->file && frame->line;
}

static uint64_t position_key(const struct frame *frame)
{
    return hash_text(base_name(frame->file), frame->line);
}

static void note_main_modules(struct pairing *pairing, const struct run *runs)
{
    for (const struct run *run = runs; run; run = run->next)
        if (run_executable(run))
            map_intern(&pairing->main_modules, hash_text(run_executable(run), 0), 0);
}

/* Returns, for each frame, whether it is a named function in these runs. The caller frees the array. */
static bool *find_functions(const struct frames *frames, const struct run *runs)
{
    bool *used = allocate(frames->count, sizeof(*used));
    for (const struct run *run = runs; run; run = run->next)
        for (const struct thread *thread = run->threads; thread; thread = thread->next)
            for (const struct node *node = thread->tree.nodes; node < thread->tree.nodes + thread->tree.count;
                 node++)
                used[node->frame] = frames->items[node->frame].kind == FRAME_FUNCTION;
    return used;
}

static void chain(struct chains *chains, uint64_t key, uint32_t frame)
{
    uint32_t first = map_intern(&chains->firsts, key, frame);
    if (first != frame) {
        chains->next[frame] = chains->next[first];
        chains->next[first] = frame;
    }
}

static bool is_main_module(const struct pairing *pairing, const char *module)
{
    return map_find(&pairing->main_modules, hash_text(module, 0)) != MAP_ABSENT;
}

static bool modules_agree(const struct pairing *pairing, const char *a, const char *b)
{
    return !a || !b || strcmp(a, b) == 0 || (is_main_module(pairing, a) && is_main_module(pairing, b));
}

static size_t common_suffix_length(const char *a, const char *b)
{
    const char *a_end = a + strlen(a);
    const char *b_end = b + strlen(b);
    size_t length = 0;
    while (a_end > a && b_end > b && *--a_end == *--b_end)
        length++;
    return length;
}

static bool has_parameters(const struct frame *frame)
{
    return strcmp(frame->full_name, frame->name) != 0;
}

/* 0 if something that both frames know sets them apart; otherwise higher the more they share. */
static size_t likeness(const struct pairing *pairing, const struct frame *a, const struct frame *b)
{
    bool have_files = a->file && b->file;
    if (have_files && strcmp(base_name(a->file), base_name(b->file)) != 0)
        return 0;
    if (has_parameters(a) && has_parameters(b) && strcmp(a->full_name, b->full_name) != 0)
        return 0;
    /* A header's function has a copy in each module that uses it. */
    bool same_line = have_files && a->line && a->line == b->line;
    bool same_module = modules_agree(pairing, a->module, b->module);
    if (!same_module && !same_line)
        return 0;
    return (same_module ? 2U : 1U) + (same_line ? 2U : 0U) +
           4 * (have_files ? common_suffix_length(a->file, b->file) : 0);
}

/* Returns the one frame of a chain that is most like `frame`, or MAP_ABSENT if none or several are. */
static uint32_t find_likest(const struct pairing *pairing, const struct chains *chains, uint64_t key,
                            const struct frame *frame)
{
    uint32_t best = MAP_ABSENT;
    size_t most = 0;
    for (uint32_t at = map_find(&chains->firsts, key); at != MAP_ABSENT && at != ROOT_FRAME;
         at = chains->next[at]) {
        size_t score = likeness(pairing, frame, &pairing->frames->items[at]);
        if (score && score >= most)
            best = score > most ? at : MAP_ABSENT;
        most = score > most ? score : most;
    }
    return best;
}

/* Debug information can give an inlined copy another name than the symbol table gives the function. */
static uint32_t find_partner(const struct pairing *pairing, uint32_t index)
{
    const struct frame *frame = &pairing->frames->items[index];
    uint32_t partner = find_likest(pairing, &pairing->by_name, hash_text(frame->name, 0), frame);
    if (partner == MAP_ABSENT && has_position(frame) && !is_bare_call_operator(frame->name))
        partner = find_likest(pairing, &pairing->by_position, position_key(frame), frame);
    return partner == MAP_ABSENT ? index : partner;
}

uint32_t *pair_frames(const struct frames *frames, const struct run *runs, const struct run *other_runs)
{
    struct pairing pairing = {
        .frames = frames,
        .by_name.next = allocate(frames->count, sizeof(uint32_t)),
        .by_position.next = allocate(frames->count, sizeof(uint32_t)),
    };
    note_main_modules(&pairing, runs);
    note_main_modules(&pairing, other_runs);
    bool *is_target = find_functions(frames, runs);
    bool *is_source = find_functions(frames, other_runs);
    for (uint32_t i = 0; i < frames->count; i++) {
        if (is_target[i])
            chain(&pairing.by_name, hash_text(frames->items[i].name, 0), i);
        if (is_target[i] && has_position(&frames->items[i]))
            chain(&pairing.by_position, position_key(&frames->items[i]), i);
    }

    uint32_t *partners = allocate(frames->count, sizeof(*partners));
    for (uint32_t i = 0; i < frames->count; i++)
        partners[i] = is_source[i] && !is_target[i] ? find_partner(&pairing, i) : i;

    free(is_source);
    free(is_target);
    free(pairing.by_name.next);
    free(pairing.by_position.next);
    map_deinit(&pairing.by_name.firsts);
    map_deinit(&pairing.by_position.firsts);
    map_deinit(&pairing.main_modules);
    return partners;
}
