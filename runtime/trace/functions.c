#include "runtime/trace/functions.h"

#include "runtime/support/text.h"
#include "runtime/system/memory.h"
#include "runtime/trace/records.h"

enum { FIRST_CAPACITY = 256 };

/* Open addressing, at most half full. A bigger table replaces it; the old one stays readable. */
struct table {
    size_t capacity, count;
    struct function *slots[];
};

static struct table *current;
static struct function *spare;

static size_t first_slot(const struct table *table, uintptr_t address)
{
    return (size_t)(address * HASH_FACTOR >> 32) & (table->capacity - 1);
}

/* Without a module, finds the function that is there now. The acquires pair with the releases in
 * insert and make_room. */
static struct function *find(const struct module *module, uintptr_t address)
{
    const struct table *table = __atomic_load_n(&current, __ATOMIC_ACQUIRE);
    if (!table)
        return NULL;
    for (size_t slot = first_slot(table, address);; slot = (slot + 1) & (table->capacity - 1)) {
        struct function *function = __atomic_load_n(&table->slots[slot], __ATOMIC_ACQUIRE);
        if (!function || (function->address == address &&
                          (module ? function->module == module : !iflame_function_is_gone(function))))
            return function;
    }
}

struct function *iflame_function_find(uintptr_t address)
{
    return find(NULL, address);
}

struct function *iflame_function_in(const struct module *module, uintptr_t address)
{
    return find(module, address);
}

static void insert(struct table *table, struct function *function)
{
    size_t slot = first_slot(table, function->address);
    while (table->slots[slot])
        slot = (slot + 1) & (table->capacity - 1);
    __atomic_store_n(&table->slots[slot], function, __ATOMIC_RELEASE);
    table->count++;
}

static bool make_room(void)
{
    if (current && current->count < current->capacity / 2)
        return true;
    size_t capacity = current ? current->capacity * 2 : FIRST_CAPACITY;
    struct table *table = iflame_allocate(sizeof *table + capacity * sizeof(struct function *));
    if (!table)
        return false;
    table->capacity = capacity;
    for (size_t slot = 0; current && slot < current->capacity; slot++)
        if (current->slots[slot])
            insert(table, current->slots[slot]);
    __atomic_store_n(&current, table, __ATOMIC_RELEASE);
    return true;
}

static bool record_function(struct function *function, uintptr_t site)
{
    const struct module *module = function->module;
    const struct module *site_module = site ? iflame_module_at(site) : NULL;
    struct trace_function *record =
        iflame_records_reserve(TRACE_RECORD_FUNCTION, sizeof *record, NEEDED_FOR_COUNTS, &function->ref);
    if (!record)
        return false;
    record->module = module ? module->ref : 0;
    record->address = function->definition ? 0 : function->address - (module ? module->bias : 0);
    record->site_module = site_module ? site_module->ref : 0;
    record->site = site - (site_module ? site_module->bias : 0);
    iflame_records_publish();
    function->record = record;
    return true;
}

/* Memory comes first, or every call would add one more record while there is none. */
static bool prepare(struct module *module, uintptr_t address)
{
    if (!make_room() || (!spare && !(spare = iflame_allocate(sizeof *spare)))) {
        iflame_records_note_out_of_memory();
        return false;
    }
    *spare = (struct function){.address = address, .module = module};
    return true;
}

static struct function *keep_prepared(void)
{
    struct function *function = spare;
    spare = NULL;
    insert(current, function);
    return function;
}

static struct function *add(struct module *module, uintptr_t address, uintptr_t site)
{
    if (!prepare(module, address) || !record_function(spare, site))
        return NULL;
    if (module) {
        spare->next_unnamed = module->unnamed;
        module->unnamed = spare;
    }
    return keep_prepared();
}

trace_ref *iflame_ref_of_constant(const void *constant, struct module *module)
{
    struct function *entry = find(module, (uintptr_t)constant);
    if (!entry && prepare(module, (uintptr_t)constant))
        entry = keep_prepared();
    return entry ? &entry->ref : NULL;
}

trace_ref iflame_file_record(const char *path, struct module *module)
{
    trace_ref *ref = iflame_ref_of_constant(path, module);
    size_t size = iflame_length(path) + 1;
    struct trace_text *record =
        ref && !*ref
            ? iflame_records_reserve(TRACE_RECORD_FILE, sizeof *record + size, NEEDED_FOR_COUNTS, ref)
            : NULL;
    if (record) {
        record->text_at = sizeof *record;
        iflame_copy(record + 1, path, size);
        iflame_records_publish();
    }
    return ref ? *ref : 0;
}

static void record_definition(const struct function *function)
{
    const struct pass_function *definition = function->definition;
    trace_ref file = iflame_file_record(pass_target(&definition->file), function->module);
    const char *names[] = {pass_target(&definition->linkage_name), pass_target(&definition->source_name),
                           pass_target(&definition->unit_name)};
    size_t sizes[3], size = sizeof(struct trace_definition);
    for (size_t i = 0; i < 3; i++)
        size += sizes[i] = names[i] ? iflame_length(names[i]) + 1 : 1;
    struct trace_definition *record =
        iflame_records_reserve(TRACE_RECORD_DEFINITION, size, NEEDED_FOR_COUNTS, NULL);
    if (!record)
        return;
    *record =
        (struct trace_definition){record->record,     function->ref,     file,           definition->line,
                                  definition->column, definition->flags, sizeof *record, 0};
    char *text = (char *)(record + 1);
    for (size_t i = 0; i < 3; text += sizes[i++])
        iflame_copy(text, names[i], sizes[i] - 1);
    iflame_records_publish();
}

_Static_assert((int)PASS_FUNCTION_LOCAL == TRACE_DEFINITION_LOCAL &&
                   (int)PASS_FUNCTION_EXTERNAL == TRACE_DEFINITION_EXTERNAL &&
                   (int)PASS_FUNCTION_SYSTEM == TRACE_DEFINITION_SYSTEM,
               "the flags are copied");

static struct function *add_defined(struct module *module, uintptr_t address,
                                    const struct pass_function *definition)
{
    if (!prepare(module, address))
        return NULL;
    spare->definition = definition;
    if (!record_function(spare, 0))
        return NULL;
    struct function *function = keep_prepared();
    record_definition(function);
    return function;
}

struct function *iflame_function_add(uintptr_t address, uintptr_t site)
{
    bool is_defined = ARCH_HAS_PASS && address & UNCOUNTED_ADDRESS;
    struct module *module = iflame_module_at(is_defined ? site : address);
    struct function *function = find(module, address);
    if (function || (is_defined && !site))
        return function;
    return is_defined ? add_defined(module, address, (const struct pass_function *)site)
                      : add(module, address, site);
}

struct function *iflame_function_add_zone(uintptr_t address, const char *name)
{
    struct function *function = find(NULL, address);
    if (function || !(function = add(NULL, address, 0)))
        return function;
    size_t size = iflame_length(name) + 1;
    struct trace_name *record =
        iflame_records_reserve(TRACE_RECORD_NAME, sizeof *record + size, NEEDED_FOR_COUNTS, NULL);
    if (record) {
        record->function = function->ref;
        record->flags = TRACE_NAME_ZONE;
        record->text_at = sizeof *record;
        iflame_copy(record + 1, name, size);
        iflame_records_publish();
    }
    return function;
}

void iflame_functions_restart(void)
{
    current = NULL;
    spare = NULL;
}
