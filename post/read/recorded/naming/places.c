/* Names sampled addresses: by debug information, else by symbols, else by what the trace says of them. */
#include "post/model/names.h"
#include "post/read/recorded/naming/naming.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"

enum { DEEPEST_CHAIN = 257 };

/* What generated code has for a module. */
static const char generated_module[] = "[generated]";

uint32_t request_place(struct trace_import *import, trace_ref code, uint64_t address)
{
    uint32_t number =
        map_intern(&import->place_numbers, hash_pair(address, code), (uint32_t)import->place_count);
    if (number == import->place_count)
        APPEND_TO(import->places, import->place_count, import->place_capacity,
                  (struct code_place){.code = code, .address = address});
    return number;
}

static struct range_table *named_code_of(struct naming *naming, const struct module_entry *module)
{
    return module ? &naming->modules[module->entry.index].named_code : &naming->generated_code;
}

static const struct code_entry *record_at(struct naming *naming, const struct module_entry *module,
                                          uint64_t address)
{
    const struct range_table *records = named_code_of(naming, module);
    const struct range *range = range_table_find(records, address);
    return range ? *(const struct code_entry **)range_table_value(records, range) : NULL;
}

static void set_depth(const struct naming *naming, struct code_place *place, size_t depth)
{
    place->levels = arena_allocate(&naming->import->trace.arena, depth, sizeof(*place->levels));
    place->depth = (uint32_t)depth;
}

/* Many places are in one function, which is asked for once. */
static uint32_t request_once(struct naming *naming, const struct module_state *module,
                             struct function_description request)
{
    const struct symbol *symbol = &request.symbol;
    uint64_t facts[] = {(uintptr_t)module, (uintptr_t)symbol->origin, (uintptr_t)symbol->linkage_name,
                        symbol->address, request.is_inlined};
    uint64_t key = hash_bytes(facts, sizeof(facts), 0);
    if (request.label)
        key = hash_text(request.label, key);
    uint32_t index = map_intern(&naming->sampled, key, (uint32_t)naming->request_count);
    if (index < naming->request_count)
        return index;

    const char *public_name =
        is_usable(module) && symbol->linkage_name ? symbolizer_public_name(module->symbolizer, symbol) : NULL;
    if (public_name) {
        request.exact_name = symbol->linkage_name;
        request.symbol.linkage_name = public_name;
        request.symbol.local = false;
    }
    return add_request(naming, module, request);
}

static void name_simply(struct naming *naming, struct code_place *place, const struct module_state *module,
                        struct function_description request)
{
    set_depth(naming, place, 1);
    place->levels[0].frame = request_once(naming, module, request);
}

static void name_generated(struct naming *naming, struct code_place *place, const struct code_entry *code)
{
    struct function_description request = {.module_name = generated_module, .label = code->name};
    /* LLVM's JITs give linkage names. */
    if (strncmp(code->name, "_Z", 2) == 0 && !strchr(code->name, ' '))
        request =
            (struct function_description){.module_name = generated_module, .symbol.linkage_name = code->name};
    name_simply(naming, place, NULL, request);
}

static void name_stub(struct naming *naming, struct code_place *place, const struct module_state *module)
{
    const char *target = symbolizer_stub_target(module->symbolizer, place->address);
    SCOPED_FREE char *name = target ? demangle_name(target) : NULL;
    const char *label = name ? arena_print(&naming->import->trace.arena, "%s@plt", name) : "[plt]";
    name_simply(naming, place, module, (struct function_description){.label = label});
    place->is_stub = true;
}

static bool name_by_chain(struct naming *naming, struct code_place *place, const struct module_state *module)
{
    struct inline_frame chain[DEEPEST_CHAIN];
    size_t count = symbolizer_inline_chain(module->symbolizer, place->address, chain, DEEPEST_CHAIN);
    if (count == 0)
        return false;
    set_depth(naming, place, count);
    place->is_split_part = chain[count - 1].is_split_part;
    place->depth = 0;
    for (size_t i = count; i-- > 0;) {
        struct function_description request = {.symbol = chain[i].function, .is_inlined = i + 1 < count};
        /* gcc does not say where an inlined lambda is defined, so a line within it has to do. */
        if (request.symbol.lacks_linkage_name && !request.symbol.file &&
            is_bare_call_operator(request.symbol.linkage_name)) {
            request.symbol.file = chain[i].file;
            request.symbol.line = chain[i].line;
            request.has_inner_line = request.symbol.file != NULL;
        }
        bool is_outlined =
            request.symbol.linkage_name && linkage_name_is_outlined(request.symbol.linkage_name);
        place->is_outlined |= is_outlined && place->depth == 0;
        if (is_outlined && place->depth > 0) {
            place->levels[place->depth - 1].file = chain[i].file;
            place->levels[place->depth - 1].line = chain[i].line;
            continue;
        }
        if (place->depth > 0)
            request.host = place->levels[place->depth - 1].frame + 1;
        if (request.symbol.linkage_name || !request.is_inlined)
            place->levels[place->depth++] =
                (struct place_level){chain[i].file, chain[i].line, request_once(naming, module, request)};
    }
    /* A library's inner function may have been given the name of the public one that calls it. */
    place->is_split_part |= naming->requests[place->levels[0].frame].exact_name != NULL;
    return true;
}

/* Code without a symbol of its size is one frame from where the unwind tables say that it starts. */
static void name_by_bounds(struct naming *naming, struct code_place *place, const struct module_state *module)
{
    struct function_description request = {0};
    uint64_t start;
    if (!symbolizer_function_start(module->symbolizer, place->address, &start))
        request.label = arena_print(&naming->import->trace.arena, "[%s]", module->name);
    else if (!symbolizer_function_at(module->symbolizer, start, &request.symbol) ||
             request.symbol.address != start)
        request.symbol = (struct symbol){.address = start};
    name_simply(naming, place, module, request);
}

static bool is_vdso(const struct module_entry *entry)
{
    return strcmp(entry->path, "[vdso]") == 0;
}

static bool name_from_trace(struct naming *naming, struct code_place *place, const struct module_entry *entry)
{
    const struct code_entry *code = record_at(naming, entry, place->address);
    struct function_description request = {.label = entry->path};
    if (code)
        request = (struct function_description){.symbol.linkage_name = code->name};
    else if (!is_vdso(entry))
        return false;
    name_simply(naming, place, &naming->modules[entry->entry.index], request);
    return true;
}

/* In a build without hooks, nothing else shows that the executable is the user's own code. */
static void note_quality(const struct naming *naming, const struct code_place *place,
                         struct module_state *module)
{
    const struct function_description *host = &naming->requests[place->levels[0].frame];
    if (host->label)
        return;
    module->has_frames = module->needs_file = true;
    module->gave_lines |= host->symbol.file != NULL;
    module->lacks_names |= !host->symbol.linkage_name;
}

static bool is_profiler_code(const struct naming *naming, const struct code_place *place,
                             const struct module_state *module)
{
    const char *name = naming->requests[place->levels[0].frame].symbol.linkage_name;
    return (name && starts_with(name, "iflame_")) ||
           strstr(symbolizer_section_at(module->symbolizer, place->address), "iflame_text");
}

static void name_in_module(struct naming *naming, struct code_place *place, const struct module_entry *entry)
{
    if (is_vdso(entry)) {
        name_from_trace(naming, place, entry);
        return;
    }
    struct module_state *module = open_module(naming, entry);
    if (!is_usable(module)) {
        module->has_unnamed_samples = true;
        return;
    }
    if (symbolizer_is_stub(module->symbolizer, place->address))
        name_stub(naming, place, module);
    else if (!name_by_chain(naming, place, module) && !name_from_trace(naming, place, entry))
        name_by_bounds(naming, place, module);
    place->knows_inlining =
        place->levels[0].file && symbolizer_knows_inlining(module->symbolizer, place->address);
    place->is_in_program = module->has_frames || !symbolizer_uses_debug_file(module->symbolizer);
    module->has_samples = true;
    module->has_samples_without_lines |= !place->knows_inlining;
    place->in_profiler = is_profiler_code(naming, place, module);
    place->is_counting = symbolizer_is_counting_code(module->symbolizer, place->address);
    if (entry->record.flags & TRACE_MODULE_MAIN && naming->import->trace.header.flags & TRACE_FLAG_NO_HOOKS &&
        !place->in_profiler)
        note_quality(naming, place, module);
}

static void name_place(struct naming *naming, struct code_place *place)
{
    const struct trace_file *trace = &naming->import->trace;
    const struct module_entry *module = trace_file_entry(trace, place->code, TRACE_RECORD_MODULE);
    const struct code_entry *code = place->code ? trace_file_entry(trace, place->code, TRACE_RECORD_CODE)
                                                : record_at(naming, NULL, place->address);
    if (module) {
        name_in_module(naming, place, module);
    } else if (code) {
        name_generated(naming, place, code);
    } else {
        set_depth(naming, place, 1);
        place->is_unknown = true;
    }
}

void name_places(struct naming *naming)
{
    const struct trace_import *import = naming->import;
    FOR_EACH_ENTRY (code_entry, code, import->trace.codes) {
        uint64_t start = code->record.address;
        range_table_add(named_code_of(naming, code->module), start, start + code->record.size, &code,
                        sizeof(struct code_entry *));
    }
    range_table_sort(&naming->generated_code);
    for (size_t i = 0; i < import->trace.modules.count; i++)
        range_table_sort(&naming->modules[i].named_code);
    for (size_t i = 0; i < import->place_count; i++)
        name_place(naming, &import->places[i]);
}

/* One variant of a constructor or destructor calls another. If they are one frame, that is no recursion. */
static bool is_same_call(const struct naming *naming, uint32_t outer_index, uint32_t inner_index)
{
    const struct function_description *outer = &naming->requests[outer_index];
    const struct symbol *inner = &naming->requests[inner_index].symbol;
    const char *outer_name = outer->symbol.linkage_name;
    if (naming->import->frames[outer_index] != naming->import->frames[inner_index] || !outer_name)
        return false;
    if (outer->is_inlined && inner->source_name && inner->source_name[0] == '~')
        return true;
    return !inner->lacks_linkage_name &&
           strncmp(outer_name, inner->linkage_name, linkage_name_length(outer_name)) != 0;
}

static void give_frames(const struct naming *naming, struct code_place *place)
{
    uint32_t count = place->depth;
    place->depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct place_level level = place->levels[i];
        if (i + 1 < count && is_same_call(naming, level.frame, place->levels[i + 1].frame))
            continue;
        level.frame = place->is_unknown ? frames_intern_marker(&naming->import->profile->frames,
                                                               FRAME_UNPLACED, "[unknown]")
                                        : naming->import->frames[level.frame];
        place->levels[place->depth++] = level;
    }
}

void give_places_frames(const struct naming *naming)
{
    for (size_t i = 0; i < naming->import->place_count; i++)
        give_frames(naming, &naming->import->places[i]);
}
