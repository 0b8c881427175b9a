/* Names a trace's functions: from their modules, else from the trace, else by their offsets. */
#include "post/read/recorded/naming/naming.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"
#include "symbolizer/names/fortran.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_NAMESAKES = 256 };

static bool defines(const struct module_state *module, const char *name, struct symbol *symbol)
{
    return is_usable(module) && symbolizer_function_named(module->symbolizer, name, symbol);
}

/* The first module that defines `name`, or NULL. */
static struct module_state *search_modules(struct naming *naming, const char *name)
{
    const struct entry_list *modules = &naming->import->trace.modules;
    uint64_t key = hash_text(name, 0);
    uint32_t index = map_find(&naming->definers, key);
    if (index == MAP_ABSENT) {
        const struct module_entry *entry = modules->first;
        struct symbol symbol;
        while (entry && !defines(open_module(naming, entry), name, &symbol))
            entry = entry->entry.next;
        index = map_intern(&naming->definers, key, entry ? entry->entry.index : modules->count);
    }
    return index < modules->count ? &naming->modules[index] : NULL;
}

/* The first call may have been an inlined copy, in a module that does not define the function. */
static struct module_state *find_definition(struct naming *naming, const struct function_entry *function,
                                            const char *name, struct symbol *symbol)
{
    struct module_state *site = open_module(naming, function->site_module);
    if (defines(site, name, symbol))
        return site;
    struct module_state *first = search_modules(naming, name);
    if (defines(first, name, symbol))
        return first;
    *symbol = (struct symbol){.linkage_name = name};
    return site;
}

/* The four name_by functions are tried in turn. One that succeeds fills in `symbol`, and may change `home`.
 * This one copies its texts, since the reader remembers counted functions for longer than the trace lasts. */
static bool name_by_definition(struct naming *naming, const struct function_entry *function,
                               struct module_state **home, struct symbol *symbol)
{
    if (!function->has_definition)
        return false;
    /* An inline function belongs to the module that has its one definition. */
    if (function->definition.flags & TRACE_DEFINITION_EXTERNAL &&
        !defines(*home, function->stored_name, symbol)) {
        struct module_state *first = search_modules(naming, function->stored_name);
        *home = first ? first : *home;
    }
    struct arena *texts = &naming->import->reader->counted.texts;
    char *linkage_name = arena_duplicate(texts, function->stored_name, strlen(function->stored_name) + 1);
    linkage_name_merge_variants(linkage_name);
    *symbol = (struct symbol){
        .linkage_name = linkage_name,
        .file = function->file ? arena_copy(texts, function->file) : NULL,
        .line = function->definition.line,
        .column = function->definition.column,
        .local = function->stored_as_local,
        .unit_name = function->stored_unit_name,
        .source_name = function->source_name ? arena_copy(texts, function->source_name) : NULL,
    };
    return true;
}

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

static bool name_by_stored_symbol(struct naming *naming, const struct function_entry *function,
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

uint32_t add_request(struct naming *naming, const struct module_state *module,
                     struct function_description request)
{
    size_t index = naming->request_count++;
    naming->requests = grow(naming->requests, &naming->capacity, index + 1, sizeof(*naming->requests));
    naming->homes = grow(naming->homes, &naming->homes_capacity, index + 1, sizeof(struct module_state *));
    if (!request.module_name)
        request.module_name = module ? module->name : "";
    request.module_build = module ? module->build : 0;
    naming->requests[index] = request;
    naming->homes[index] = module;
    return (uint32_t)index;
}

static void name_function(struct naming *naming, const struct function_entry *function)
{
    if (function->is_zone || function->construct) {
        add_request(naming, NULL, (struct function_description){0}); /* keeps the others at their indexes */
        return;
    }
    struct module_state *home = open_module(naming, function->module);
    struct symbol symbol;
    bool named = name_by_definition(naming, function, &home, &symbol) ||
                 name_by_address(naming, function, &home, &symbol) ||
                 name_by_stored_symbol(naming, function, &home, &symbol) ||
                 name_by_inlined_call(naming, function, &home, &symbol);
    if (!named)
        symbol = (struct symbol){.address = function->record.address};
    if (function->has_definition && function->module)
        open_module(naming, function->module)->has_counting_code = true;
    if (home) {
        home->has_frames = true;
        home->needs_file |= !function->has_definition;
        home->gave_lines |= symbol.file != NULL;
        home->lacks_names |= !named;
    }
    add_request(naming, home, (struct function_description){.symbol = symbol});
}

/* An id must not depend on which of a function's namesakes this run happened to call. */
static void add_namesakes(struct naming *naming, const struct module_state *module, struct symbol symbol)
{
    if (!symbol.local || symbol.lacks_linkage_name || !is_usable(module))
        return;
    const char *unit_name = or_empty(symbol.unit_name);
    uint64_t family = hash_bytes(symbol.linkage_name, linkage_name_length(symbol.linkage_name),
                                 hash_text(unit_name, module->build));
    if (!map_add(&naming->families, family))
        return;
    struct symbol namesakes[MOST_NAMESAKES];
    size_t count = symbolizer_namesakes(module->symbolizer, &symbol, namesakes, MOST_NAMESAKES);
    for (size_t i = 0; i < count; i++)
        add_request(naming, module, (struct function_description){.symbol = namesakes[i]});
}

static char *name_of(const struct function_description *request, const char *fortran_name)
{
    const struct symbol *symbol = &request->symbol;
    const char *module = request->module_name;
    if (request->label)
        return strdup(request->label);
    if (fortran_name)
        return allocate_text("%s%s", fortran_name,
                             linkage_name_is_outlined(symbol->linkage_name) ? OUTLINED_LABEL : "");
    if (symbol->linkage_name)
        return demangle_name(symbol->linkage_name);
    return allocate_text("%s%s0x%" PRIx64, module, module[0] ? "+" : "", symbol->address);
}

static struct frame_symbol symbol_of(const struct function_description *request, bool is_counted)
{
    return (struct frame_symbol){
        .linkage_name = request->symbol.linkage_name,
        .source_name = request->symbol.source_name,
        .address = request->symbol.address,
        .module_build = request->module_build,
        .column = request->symbol.column,
        .is_local = request->symbol.local,
        .lacks_linkage_name = request->symbol.lacks_linkage_name,
        .is_inlined = request->is_inlined,
        .is_counted = is_counted,
    };
}

static uint32_t intern_frame(const struct trace_import *import, const struct function_description *request,
                             bool is_counted)
{
    struct frames *frames = &import->profile->frames;
    const struct frame_symbol kept = symbol_of(request, is_counted);
    const struct symbol *symbol = &request->symbol;
    const char *module = request->module_name;
    const char *exact_name = request->exact_name ? request->exact_name : symbol->linkage_name;
    const char *declared = fortran_declared_name(symbol->linkage_name, symbol->source_name);
    SCOPED_FREE char *name = name_of(request, declared);
    SCOPED_FREE char *full_name = exact_name && !declared ? demangle_full_name(exact_name) : NULL;
    if (!name)
        out_of_memory();
    struct frame frame = {
        .id = request->id,
        .name = name,
        .full_name = full_name,
        .module = module[0] ? module : NULL,
        .file = symbol->file,
        .line = symbol->file ? symbol->line : 0,
        .kind = symbol->linkage_name || request->label ? FRAME_FUNCTION : FRAME_UNNAMED,
        .symbol = import->reader->options.keep_symbols ? &kept : NULL,
    };
    return frames_intern(frames, &frame);
}

static uint32_t intern_counted(const struct naming *naming, const struct function_entry *function)
{
    struct frames *frames = &naming->import->profile->frames;
    if (function->construct)
        return ROOT_FRAME; /* for now */
    if (function->is_zone)
        return frames_intern_marker(frames, FRAME_ZONE, function->stored_name);
    const struct function_description *request = &naming->requests[function->entry.index];
    uint32_t frame = intern_frame(naming->import, request, true);
    counted_functions_add(&naming->import->reader->counted, request);
    return frame;
}

static bool has_exclusions(const struct trace_file *trace)
{
    FOR_EACH_ENTRY (property_entry, at, trace->properties)
        if (starts_with(at->value, "exclude="))
            return true;
    return false;
}

/* Notes which function each counted one is inlined into, its *host*, by which a sampled lambda is recognized.
 * With exclusions that is unsafe: a lambda that is excluded would be taken for the one before it. */
static void add_hosts(const struct naming *naming)
{
    const struct trace_file *trace = &naming->import->trace;
    if (has_exclusions(trace))
        return;
    FOR_EACH_ENTRY (layout_entry, layout, trace->layouts) {
        for (uint32_t i = 1; i < layout->record.frame_count; i++) {
            const struct function_entry *function = layout->frames[i].function;
            const struct function_entry *host = layout->frames[layout->frames[i].record.parent].function;
            if (function)
                counted_functions_add_host(&naming->import->reader->counted,
                                           &naming->requests[function->entry.index],
                                           host ? naming->requests[host->entry.index].id : 0);
        }
    }
}

/* Without debug information, samples know a function only by the address at which it starts. */
static void add_addresses(const struct naming *naming)
{
    const struct trace_file *trace = &naming->import->trace;
    FOR_EACH_ENTRY (layout_entry, layout, trace->layouts) {
        const struct function_entry *function = layout->frames[0].function;
        const struct module_state *module = function ? naming->homes[function->entry.index] : NULL;
        if (!is_usable(module) || !module->has_samples_without_lines ||
            module != open_module(naming, function->module))
            continue;
        struct function_description request = naming->requests[function->entry.index];
        if (symbolizer_function_start(module->symbolizer, layout->record.code, &request.symbol.address))
            counted_functions_add(&naming->import->reader->counted, &request);
    }
}

/* A sampled function that hooks have counted takes the identity that it has there. */
static void intern_sampled(const struct naming *naming, size_t first, size_t end)
{
    const struct counted_functions *functions = &naming->import->reader->counted;
    /* Indexed as `host` is: the id of the innermost counted function that a request is, or is within. */
    SCOPED_FREE uint64_t *hosts = allocate(end + 1, sizeof(*hosts));
    for (size_t i = first; i < end; i++) {
        const struct function_description *request = &naming->requests[i];
        const struct function_description *counted = counted_functions_find(functions, request);
        if (!counted && request->has_inner_line)
            counted = counted_functions_find_lambda(functions, request, hosts[request->host]);
        hosts[i + 1] = counted ? counted->id : hosts[request->host];
        naming->import->frames[i] =
            intern_frame(naming->import, counted ? counted : request, counted != NULL);
    }
}

void import_frames(struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    struct naming naming = {.import = import};
    list_modules(&naming);
    FOR_EACH_ENTRY (function_entry, function, trace->functions)
        name_function(&naming, function);
    find_partial_counts(&naming);
    size_t counted = naming.request_count;
    request_construct_places(import);
    name_places(&naming);
    name_callees(&naming);
    name_fortran_callees(&naming, counted);
    size_t named = naming.request_count;
    for (size_t i = 0; i < named; i++)
        add_namesakes(&naming, naming.homes[i], naming.requests[i].symbol);
    identities_assign(&import->reader->identities, naming.requests, naming.request_count);

    import->frames = allocate(named, sizeof(*import->frames));
    FOR_EACH_ENTRY (function_entry, function, trace->functions)
        import->frames[function->entry.index] = intern_counted(&naming, function);
    add_hosts(&naming);
    add_addresses(&naming);
    intern_sampled(&naming, counted, named);
    give_places_frames(&naming);
    give_callees_frames(&naming);
    give_constructs_frames(&naming);
    report_modules(&naming);

    for (size_t i = 0; i < trace->modules.count; i++)
        range_table_deinit(&naming.modules[i].named_code);
    range_table_deinit(&naming.generated_code);
    map_deinit(&naming.sampled);
    free(naming.modules);
    free(naming.requests);
    free(naming.homes);
    map_deinit(&naming.families);
    map_deinit(&naming.definers);
}
