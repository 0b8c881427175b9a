/* Names a trace's functions: from their modules, else from the trace, else by their offsets. */
#include "post/read/trace.h"
#include "symbolizer/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { MOST_NAMESAKES = 256 };

struct module_state {
    struct module_identity identity;
    uint64_t build;
    bool opened; /* on first need: a trace may list modules that no frame is in */
    struct symbolizer *symbolizer;
    enum module_status status;
    bool has_frames, gave_lines, lacks_names;
};

struct naming {
    const struct trace_import *import;
    struct module_state *modules;
    struct identity_request *requests; /* one for each function, and then their namesakes */
    size_t request_count;
    size_t capacity;
    struct module_state **homes; /* for each function, the module that defines it, or NULL */
    struct map families;         /* whose namesakes have been added */
    struct map definers;         /* what search_modules() has found */
};

static struct module_state *open_module(const struct naming *naming, const struct module_entry *entry)
{
    if (!entry)
        return NULL;
    struct module_state *module = &naming->modules[entry->entry.index];
    if (!module->opened)
        module->symbolizer = module_cache_open(&naming->import->reader->modules, &module->identity,
                                               naming->import->trace.path, &module->status);
    module->opened = true;
    return module;
}

static bool is_usable(const struct module_state *module)
{
    return module && module->symbolizer;
}

static bool defines(const struct module_state *module, const char *name, struct symbol *symbol)
{
    return is_usable(module) && symbolizer_function_named(module->symbolizer, name, symbol);
}

/* Returns the index of the first module that defines `name`, or the number of modules. */
static uint32_t search_modules(struct naming *naming, const char *name)
{
    uint64_t key = XXH3_64bits(name, strlen(name));
    uint32_t index = map_find(&naming->definers, key);
    if (index != MAP_ABSENT)
        return index;
    const struct entry_list *modules = &naming->import->trace.modules;
    const struct module_entry *entry = modules->first;
    struct symbol symbol;
    while (entry && !defines(open_module(naming, entry), name, &symbol))
        entry = entry->entry.next;
    return map_intern(&naming->definers, key, entry ? entry->entry.index : modules->count);
}

/* The first call may have been an inlined copy, in a module that does not define the function. */
static struct module_state *find_definition(struct naming *naming, const struct function_entry *function,
                                            const char *name, struct symbol *symbol)
{
    struct module_state *site = open_module(naming, function->site_module);
    if (defines(site, name, symbol))
        return site;
    uint32_t index = search_modules(naming, name);
    if (index < naming->import->trace.modules.count && defines(&naming->modules[index], name, symbol))
        return &naming->modules[index];
    *symbol = (struct symbol){.linkage_name = name};
    return site;
}

/* These ways to name a function are tried in turn. One that succeeds may change `home`. */
typedef bool naming_way(struct naming *naming, const struct function_entry *function,
                        struct module_state **home, struct symbol *symbol);

static bool name_by_address(struct naming *naming, const struct function_entry *function,
                            struct module_state **home, struct symbol *symbol)
{
    if (!is_usable(*home))
        return false;
    struct symbolizer *symbolizer = (*home)->symbolizer;
    uint64_t address = function->record.address;
    const char *import = symbolizer_import_at(symbolizer, address);
    if (import) {
        *home = find_definition(naming, function, import, symbol);
        return true;
    }
    if (!symbolizer_is_stub(symbolizer, address))
        return symbolizer_function_at(symbolizer, address, symbol) && symbol->address == address;

    struct module_state *site = open_module(naming, function->site_module);
    if (!is_usable(site) || !symbolizer_function_at(site->symbolizer, function->record.site - 1, symbol))
        return false;
    *home = site;
    return true;
}

static bool name_from_trace(struct naming *naming, const struct function_entry *function,
                            struct module_state **home, struct symbol *symbol)
{
    if (!function->stored_name)
        return false;
    *symbol = (struct symbol){
        .linkage_name = function->stored_name,
        .local = function->stored_as_local || linkage_name_is_private(function->stored_name),
        .unit_name = function->stored_unit_name && unit_name_is_source(function->stored_unit_name)
                         ? function->stored_unit_name
                         : NULL,
        .address = function->record.address,
    };
    /* A fixed-address program's function that runs in another module is a PLT slot. */
    if (function->module && function->module->record.bias == 0 && function->site_module &&
        function->site_module != function->module) {
        *home = open_module(naming, function->site_module);
        struct symbol definition;
        if (defines(*home, function->stored_name, &definition))
            *symbol = definition;
    }
    return true;
}

/* A stripped library's function may have been inlined from its header into code that has DWARF. */
static bool name_by_inlined_call(struct naming *naming, const struct function_entry *function,
                                 struct module_state **home, struct symbol *symbol)
{
    struct module_state *site = open_module(naming, function->site_module);
    struct inline_frame chain[2];
    if (site == *home || !is_usable(site) ||
        symbolizer_inline_chain(site->symbolizer, function->record.site - 1, chain, 2) < 2)
        return false;
    *symbol = chain[0].function;
    return symbol->linkage_name != NULL;
}

static void add_request(struct naming *naming, const struct module_state *module, const struct symbol *symbol)
{
    naming->requests =
        grow(naming->requests, &naming->capacity, naming->request_count + 1, sizeof(*naming->requests));
    naming->requests[naming->request_count++] = (struct identity_request){
        .module_name = module ? basename(module->identity.path) : "",
        .module_build = module ? module->build : 0,
        .symbol = *symbol,
    };
}

static void name_function(struct naming *naming, const struct function_entry *function)
{
    static naming_way *const ways[] = {name_by_address, name_from_trace, name_by_inlined_call};
    struct module_state *home = open_module(naming, function->module);
    struct symbol symbol;
    bool named = false;
    for (size_t i = 0; i < COUNT_OF(ways) && !named; i++)
        named = ways[i](naming, function, &home, &symbol);
    if (!named)
        symbol = (struct symbol){.address = function->record.address};
    if (home) {
        home->has_frames = true;
        home->gave_lines |= symbol.file != NULL;
        home->lacks_names |= !named;
    }
    naming->homes[function->entry.index] = home;
    add_request(naming, home, &symbol);
}

/* An id must not depend on which of a function's namesakes this run happened to call. */
static void add_namesakes(struct naming *naming, const struct module_state *module, struct symbol symbol)
{
    if (!symbol.local || !is_usable(module))
        return;
    const char *unit_name = symbol.unit_name ? symbol.unit_name : "";
    uint64_t family = XXH3_64bits_withSeed(symbol.linkage_name, linkage_name_length(symbol.linkage_name),
                                           XXH3_64bits_withSeed(unit_name, strlen(unit_name), module->build));
    uint32_t next = (uint32_t)naming->families.count;
    if (map_intern(&naming->families, family, next) != next)
        return;
    struct symbol namesakes[MOST_NAMESAKES];
    size_t count = symbolizer_namesakes(module->symbolizer, &symbol, namesakes, MOST_NAMESAKES);
    for (size_t i = 0; i < count; i++)
        add_request(naming, module, &namesakes[i]);
}

static uint32_t intern_frame(struct frames *frames, const struct identity_request *request)
{
    const struct symbol *symbol = &request->symbol;
    const char *module = request->module_name;
    char *name = symbol->linkage_name
                     ? demangle_name(symbol->linkage_name)
                     : allocate_text("%s%s0x%" PRIx64, module, module[0] ? "+" : "", symbol->address);
    char *full_name = symbol->linkage_name ? demangle_full_name(symbol->linkage_name) : NULL;
    if (!name)
        out_of_memory();
    struct frame frame = {
        .id = request->id,
        .name = name,
        .full_name = full_name,
        .module = module[0] ? module : NULL,
        .file = symbol->file,
        .line = symbol->file ? symbol->line : 0,
        .kind = symbol->linkage_name ? FRAME_FUNCTION : FRAME_UNNAMED,
    };
    uint32_t index = frames_intern(frames, &frame);
    free(name);
    free(full_name);
    return index;
}

static const char *problem_of(const struct module_state *module)
{
    static const char *const problems[] = {
        [MODULE_MISSING] = "deleted or moved since the run",
        [MODULE_UNREADABLE] = "not a readable ELF file",
        [MODULE_CHANGED] = "rebuilt since the run",
    };
    if (!module->has_frames)
        return NULL;
    if (!module->symbolizer)
        return problems[module->status];
    if (module->gave_lines)
        return NULL;
    return module->lacks_names ? "stripped" : "without debug information";
}

static void report_module(const struct trace_import *import, const struct module_state *module, bool is_main)
{
    struct profile *profile = import->profile;
    const struct module_identity *identity = &module->identity;
    char *build_id = arena_allocate(&profile->arena, 2 * identity->build_id_size + 1, 1);
    for (size_t i = 0; i < 2 * identity->build_id_size; i++)
        build_id[i] = "0123456789abcdef"[identity->build_id[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    import->run->modules[import->run->module_count++] = (struct run_module){
        .path = arena_copy(&profile->arena, identity->path),
        .build_id = build_id[0] ? build_id : NULL,
        .problem = problem_of(module),
        .is_main = is_main,
    };
    if (module->has_frames && !module->symbolizer)
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: %s, so its %s are missing. Put a copy of the build that ran beside the trace, or in a "
            "folder named by IFLAME_DEBUG_PATH.",
            identity->path, problem_of(module),
            module->lacks_names ? "function names and source lines" : "source lines");
    else if (module->lacks_names)
        profile_notice(
            profile, NOTICE_HINT,
            "Functions of stripped files are shown as module+0xoffset. Link without -s and do not strip, "
            "or name the folder with their debug files in IFLAME_DEBUG_PATH.");
}

void import_frames(struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    uint32_t count = trace->functions.count;
    struct naming naming = {
        .import = import,
        .modules = allocate(trace->modules.count, sizeof(*naming.modules)),
        .requests = allocate(count, sizeof(*naming.requests)),
        .capacity = count,
        .homes = allocate(count, sizeof(struct module_state *)),
    };
    for (const struct module_entry *entry = trace->modules.first; entry; entry = entry->entry.next) {
        const struct trace_module *record = &entry->record;
        struct module_state *module = &naming.modules[entry->entry.index];
        module->identity = (struct module_identity){entry->path, record->build_id, record->build_id_size,
                                                    record->file_size, record->modified_ns};
        module->build = module_build(&module->identity);
    }
    for (const struct function_entry *function = trace->functions.first; function;
         function = function->entry.next)
        name_function(&naming, function);
    for (size_t i = 0, named = naming.request_count; i < named; i++)
        add_namesakes(&naming, naming.homes[i], naming.requests[i].symbol);
    identities_assign(&import->reader->identities, naming.requests, naming.request_count);

    import->frames = allocate(count, sizeof(*import->frames));
    for (uint32_t i = 0; i < count; i++)
        import->frames[i] = intern_frame(&import->profile->frames, &naming.requests[i]);
    import->run->modules =
        arena_allocate(&import->profile->arena, trace->modules.count, sizeof(struct run_module));
    for (const struct module_entry *entry = trace->modules.first; entry; entry = entry->entry.next)
        report_module(import, &naming.modules[entry->entry.index], entry->record.flags & TRACE_MODULE_MAIN);

    free(naming.modules);
    free(naming.requests);
    free(naming.homes);
    map_deinit(&naming.families);
    map_deinit(&naming.definers);
}
