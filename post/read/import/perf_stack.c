#include "post/read/import/perf_stack.h"

#include "post/support/hash.h"
#include "post/support/text.h"

#include <fnmatch.h>
#include <stdlib.h>

struct stack_entry {
    const char *symbol, *module, *file; /* from keep_text() */
    uint32_t line;
    uint64_t address_hash;
    bool is_inlined;
};

void perf_stack_deinit(struct perf_stack *stack)
{
    free(stack->entries);
    pointer_map_deinit(&stack->texts);
    map_deinit(&stack->outermost);
    map_deinit(&stack->lacking_module);
    free(stack->named);
}

/* Equal texts get the same address, and an empty one gets NULL. */
static const char *keep_text(struct perf_stack *stack, struct span text)
{
    if (!text.length)
        return NULL;
    void **slot = pointer_map_slot(&stack->texts, hash_bytes(text.text, text.length, 0));
    return *slot ? *slot : (*slot = (void *)span_copy(&stack->importer->scratch, text));
}

bool perf_stack_add_caller(struct perf_stack *stack, const struct perf_frame *frame, struct error *error)
{
    if (stack->depth == IMPORT_DEPTH_MAX)
        return importer_refuse_depth(stack->importer, error);
    APPEND_TO(stack->entries, stack->depth, stack->capacity,
              (struct stack_entry){
                  .symbol = keep_text(stack, frame->symbol),
                  .module = keep_text(stack, frame->module),
                  .address_hash = hash_bytes(frame->address.text, frame->address.length, 0),
                  .is_inlined = frame->is_inlined,
              });
    return true;
}

void perf_stack_set_source(struct perf_stack *stack, const struct perf_source *source)
{
    struct stack_entry *entry = &stack->entries[stack->depth - 1];
    entry->file = keep_text(stack, source->file);
    entry->line = source->line;
    entry->is_inlined |= source->is_inlined;
}

/* Code without a symbol goes by its module, as "[libfoo.so]", since its addresses would split it finely. */
static uint32_t make_function(struct perf_stack *stack, const struct stack_entry *entry)
{
    const char *symbol = entry->symbol, *module = entry->module;
    if (symbol) {
        if (!stack->main_module && strcmp(symbol, "main") == 0)
            stack->main_module = module;
        /* The map of generated code is named for its process, and no two runs would share a function. */
        bool is_generated = module && fnmatch("perf-*.map", base_name(module), 0) == 0;
        uint32_t function =
            importer_symbol(stack->importer, symbol, is_generated ? NULL : module, entry->file);
        APPEND_TO(stack->named, stack->named_count, stack->named_capacity, function);
        return function;
    }
    const char *name = !module          ? "[unknown]"
                       : *module == '[' ? module
                                        : arena_print(&stack->importer->scratch, "[%s]", base_name(module));
    return importer_function(stack->importer, &(struct frame){.name = name, .module = module});
}

static uint32_t find_function(struct perf_stack *stack, const struct stack_entry *entry)
{
    struct map *known = &stack->importer->known_frames;
    const char *texts[] = {entry->symbol, entry->module};
    uint64_t key = hash_bytes(texts, sizeof(texts), 0);
    uint32_t function = map_find(known, key);
    return function != MAP_ABSENT ? function : map_intern(known, key, make_function(stack, entry));
}

bool perf_stack_follow(struct perf_stack *stack, struct tree *tree, uint32_t *node, struct error *error)
{
    struct importer *importer = stack->importer;
    for (size_t i = stack->depth; i-- > 0;) {
        struct stack_entry *entry = &stack->entries[i];
        if (entry->is_inlined && i + 1 < stack->depth && entry[1].address_hash == entry->address_hash)
            entry->module = entry[1].module;
        stack->has_inlined_frames |= entry->is_inlined;
        uint32_t function = find_function(stack, entry);
        if (entry->is_inlined && !entry->module)
            map_add(&stack->lacking_module, function);
        *node = importer_child(importer, tree, *node, function);
    }
    if (stack->depth) {
        *node = importer_line_node(importer, tree, *node, stack->entries[0].line);
        map_add(&stack->outermost, (uintptr_t)stack->entries[stack->depth - 1].symbol);
    }
    stack->depth = 0;
    return importer_end_stack(importer, tree, node, error);
}

bool perf_stack_starts_as_usual(const struct perf_stack *stack)
{
    return map_has(&stack->outermost, (uintptr_t)stack->entries[stack->depth - 1].symbol);
}

/* The functions that have a module. */
struct namesakes {
    struct map first_by_name, by_name_and_module;
    struct map shared_names; /* those that several modules have, as keys */
};

static void list_namesakes(struct namesakes *namesakes, const struct perf_stack *stack)
{
    for (size_t i = 0; i < stack->named_count; i++) {
        const struct frame *frame = &stack->importer->profile->frames.items[stack->named[i]];
        if (!frame->module)
            continue;
        uint64_t name = hash_text(frame->full_name, 0);
        map_intern(&namesakes->by_name_and_module, hash_text(frame->module, name), stack->named[i]);
        if (map_intern(&namesakes->first_by_name, name, stack->named[i]) != stack->named[i])
            map_add(&namesakes->shared_names, name);
    }
}

/* Of several namesakes, only the one in the caller's module is a safe choice. */
static uint32_t find_namesake(const struct namesakes *namesakes, const struct frames *frames,
                              uint32_t inlined, uint32_t caller)
{
    uint64_t name = hash_text(frames->items[inlined].full_name, 0);
    const char *module = frames->items[caller].module;
    uint32_t found = map_find(&namesakes->first_by_name, name);
    if (map_has(&namesakes->shared_names, name))
        found = module ? map_find(&namesakes->by_name_and_module, hash_text(module, name)) : MAP_ABSENT;
    return found == MAP_ABSENT ? inlined : found;
}

static void place_in_tree(const struct perf_stack *stack, const struct namesakes *namesakes,
                          struct tree *tree)
{
    const struct frames *frames = &stack->importer->profile->frames;
    SCOPED_FREE uint32_t *targets = allocate(tree->count, sizeof(*targets));
    struct tree placed;
    tree_init(&placed);
    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t frame = tree->nodes[i].frame, caller = targets[tree->nodes[i].parent];
        if (map_has(&stack->lacking_module, frame))
            frame = find_namesake(namesakes, frames, frame, placed.nodes[caller].frame);
        targets[i] = frames->items[frame].kind == FRAME_LINE
                         ? importer_line_node(stack->importer, &placed, caller, frames->items[frame].line)
                         : tree_child(&placed, caller, frame);
        measures_add(&placed.nodes[targets[i]].measures, &tree->nodes[i].measures);
    }
    tree_deinit(tree);
    *tree = placed;
}

void perf_stack_find_missing_modules(struct perf_stack *stack)
{
    if (!stack->lacking_module.count)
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
    for (size_t i = 0; !stack->main_module && i < stack->texts.count; i++) {
        const char *path = stack->texts.items[i];
        if (*path == '/' && strncmp(base_name(path), command, COMMAND_LENGTH_MAX) == 0)
            return path;
    }
    return stack->main_module;
}
