#include "post/read/import/perf_stack.h"

#include "post/support/hash.h"
#include "post/support/text.h"

#include <fnmatch.h>
#include <stdlib.h>

struct perf_level {
    uint32_t symbol, module, file; /* indexes of texts, or MAP_ABSENT */
    uint32_t line;
    uint64_t address_hash;
    bool is_inlined;
};

void perf_stack_deinit(struct perf_stack *stack)
{
    free(stack->levels);
    free(stack->texts);
    arena_deinit(&stack->arena);
    map_deinit(&stack->texts_by_hash);
    map_deinit(&stack->functions);
    map_deinit(&stack->outermost);
    map_deinit(&stack->lone_inlines);
    free(stack->made);
}

static uint32_t keep_text(struct perf_stack *stack, struct span text)
{
    if (!text.length)
        return MAP_ABSENT;
    uint32_t count = (uint32_t)stack->texts_by_hash.count;
    uint32_t index = map_intern(&stack->texts_by_hash, hash_bytes(text.at, text.length, 0), count);
    if (index == count) {
        stack->texts = grow(stack->texts, &stack->text_capacity, count + 1, sizeof(*stack->texts));
        stack->texts[index] = arena_print(&stack->arena, "%.*s", (int)text.length, text.at);
    }
    return index;
}

static const char *text_at(const struct perf_stack *stack, uint32_t index)
{
    return index == MAP_ABSENT ? NULL : stack->texts[index];
}

bool perf_stack_add_caller(struct perf_stack *stack, const struct perf_frame *frame, struct error *error)
{
    if (stack->depth == IMPORT_DEPTH_MAX)
        return importer_refuse_depth(stack->importer, error);
    stack->levels = grow(stack->levels, &stack->capacity, stack->depth + 1, sizeof(*stack->levels));
    stack->levels[stack->depth++] = (struct perf_level){
        .symbol = keep_text(stack, frame->symbol),
        .module = keep_text(stack, frame->module),
        .file = MAP_ABSENT,
        .address_hash = hash_bytes(frame->address.at, frame->address.length, 0),
        .is_inlined = frame->is_inlined,
    };
    return true;
}

void perf_stack_set_source(struct perf_stack *stack, const struct perf_source *source)
{
    struct perf_level *level = &stack->levels[stack->depth - 1];
    level->file = keep_text(stack, source->file);
    level->line = source->line;
    level->is_inlined |= source->is_inlined;
}

/* Code without a symbol goes by its module, as "[libfoo.so]", since its addresses would split it finely. */
static uint32_t make_function(struct perf_stack *stack, const struct perf_level *level)
{
    const char *symbol = text_at(stack, level->symbol), *module = text_at(stack, level->module);
    if (symbol) {
        if (!stack->main_module && strcmp(symbol, "main") == 0)
            stack->main_module = module;
        /* The map of generated code is named for its process, and no two runs would share a function. */
        bool is_generated = module && fnmatch("perf-*.map", base_name(module), 0) == 0;
        stack->made = grow(stack->made, &stack->made_capacity, stack->made_count + 1, sizeof(*stack->made));
        return stack->made[stack->made_count++] = importer_symbol(
                   stack->importer, symbol, is_generated ? NULL : module, text_at(stack, level->file));
    }
    const char *name = !module          ? "[unknown]"
                       : *module == '[' ? module
                                        : arena_print(&stack->arena, "[%s]", base_name(module));
    return importer_function(stack->importer, &(struct frame){.name = name, .module = module});
}

static uint32_t find_function(struct perf_stack *stack, const struct perf_level *level)
{
    uint64_t key = pair_key(level->symbol, level->module);
    uint32_t function = map_find(&stack->functions, key);
    return function != MAP_ABSENT ? function
                                  : map_intern(&stack->functions, key, make_function(stack, level));
}

bool perf_stack_follow(struct perf_stack *stack, struct tree *tree, uint32_t *node, struct error *error)
{
    struct importer *importer = stack->importer;
    for (size_t i = stack->depth; i-- > 0;) {
        struct perf_level *level = &stack->levels[i];
        if (level->is_inlined && i + 1 < stack->depth && level[1].address_hash == level->address_hash)
            level->module = level[1].module;
        stack->has_inlined_frames |= level->is_inlined;
        uint32_t function = find_function(stack, level);
        if (level->is_inlined && level->module == MAP_ABSENT)
            map_intern(&stack->lone_inlines, function, 0);
        *node = importer_child(importer, tree, *node, function);
    }
    if (stack->depth) {
        *node = importer_line_node(importer, tree, *node, stack->levels[0].line);
        map_intern(&stack->outermost, stack->levels[stack->depth - 1].symbol, 0);
    }
    stack->depth = 0;
    return importer_end_stack(importer, tree, node, error);
}

bool perf_stack_starts_as_usual(const struct perf_stack *stack)
{
    return map_find(&stack->outermost, stack->levels[stack->depth - 1].symbol) != MAP_ABSENT;
}

/* The functions that have a module. */
struct namesakes {
    struct map first_by_name, by_name_and_module;
    struct map shared_names; /* those that several modules have, as keys */
};

static void list_namesakes(struct namesakes *namesakes, const struct perf_stack *stack)
{
    for (size_t i = 0; i < stack->made_count; i++) {
        const struct frame *frame = &stack->importer->profile->frames.items[stack->made[i]];
        if (!frame->module)
            continue;
        uint64_t name = hash_text(frame->full_name, 0);
        map_intern(&namesakes->by_name_and_module, hash_text(frame->module, name), stack->made[i]);
        if (map_intern(&namesakes->first_by_name, name, stack->made[i]) != stack->made[i])
            map_intern(&namesakes->shared_names, name, 0);
    }
}

/* Of several namesakes, only the one in the caller's module is a safe choice. */
static uint32_t find_namesake(const struct namesakes *namesakes, const struct frames *frames, uint32_t lone,
                              uint32_t caller)
{
    uint64_t name = hash_text(frames->items[lone].full_name, 0);
    const char *module = frames->items[caller].module;
    uint32_t found = map_find(&namesakes->first_by_name, name);
    if (map_find(&namesakes->shared_names, name) != MAP_ABSENT)
        found = module ? map_find(&namesakes->by_name_and_module, hash_text(module, name)) : MAP_ABSENT;
    return found == MAP_ABSENT ? lone : found;
}

static void place_in_tree(const struct perf_stack *stack, const struct namesakes *namesakes,
                          struct tree *tree)
{
    const struct frames *frames = &stack->importer->profile->frames;
    uint32_t *targets = allocate(tree->count, sizeof(*targets));
    struct tree placed;
    tree_init(&placed);
    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t frame = tree->nodes[i].frame, caller = targets[tree->nodes[i].parent];
        if (map_find(&stack->lone_inlines, frame) != MAP_ABSENT)
            frame = find_namesake(namesakes, frames, frame, placed.nodes[caller].frame);
        targets[i] = frames->items[frame].kind == FRAME_LINE
                         ? importer_line_node(stack->importer, &placed, caller, frames->items[frame].line)
                         : tree_child(&placed, caller, frame);
        measures_add(&placed.nodes[targets[i]].measures, &tree->nodes[i].measures);
    }
    free(targets);
    tree_deinit(tree);
    *tree = placed;
}

void perf_stack_place_lone_inlines(struct perf_stack *stack)
{
    if (!stack->lone_inlines.count)
        return;
    struct namesakes namesakes = {0};
    list_namesakes(&namesakes, stack);
    for (struct thread *thread = stack->importer->run->threads; thread; thread = thread->next)
        place_in_tree(stack, &namesakes, &thread->tree);
    map_deinit(&namesakes.first_by_name);
    map_deinit(&namesakes.by_name_and_module);
    map_deinit(&namesakes.shared_names);
}

const char *perf_stack_find_executable(const struct perf_stack *stack, const char *command)
{
    enum { COMMAND_LENGTH_MAX = 15 };
    for (size_t i = 0; !stack->main_module && i < stack->texts_by_hash.count; i++)
        if (*stack->texts[i] == '/' && strncmp(base_name(stack->texts[i]), command, COMMAND_LENGTH_MAX) == 0)
            return stack->texts[i];
    return stack->main_module;
}
