#include "post/read/import/perf_stack.h"

#include "post/support/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <xxhash.h>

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
}

static uint32_t keep_text(struct perf_stack *stack, struct span text)
{
    if (!text.length)
        return MAP_ABSENT;
    uint32_t count = (uint32_t)stack->texts_by_hash.count;
    uint32_t index = map_intern(&stack->texts_by_hash, XXH3_64bits(text.at, text.length), count);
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
        .address_hash = XXH3_64bits(frame->address.at, frame->address.length),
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
        return importer_symbol(stack->importer, symbol, is_generated ? NULL : module,
                               text_at(stack, level->file));
    }
    const char *name = !module          ? "[unknown]"
                       : *module == '[' ? module
                                        : arena_print(&stack->arena, "[%s]", base_name(module));
    return importer_function(stack->importer, &(struct frame){.name = name, .module = module});
}

static uint32_t find_function(struct perf_stack *stack, const struct perf_level *level)
{
    uint64_t key = (uint64_t)level->symbol << 32 | level->module;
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
        *node = importer_child(importer, tree, *node, find_function(stack, level));
    }
    if (stack->depth)
        *node = importer_line_node(importer, tree, *node, stack->levels[0].line);
    stack->depth = 0;
    return importer_end_stack(importer, tree, node, error);
}

const char *perf_stack_find_executable(const struct perf_stack *stack, const char *command)
{
    enum { COMMAND_LENGTH_MAX = 15 };
    for (size_t i = 0; !stack->main_module && i < stack->texts_by_hash.count; i++)
        if (*stack->texts[i] == '/' && strncmp(base_name(stack->texts[i]), command, COMMAND_LENGTH_MAX) == 0)
            return stack->texts[i];
    return stack->main_module;
}
