#include "runtime/code/code.h"

#include "runtime/code/generated.h"
#include "runtime/code/hidden_names.h"
#include "runtime/code/plain_libraries.h"
#include "runtime/system/lock.h"
#include "runtime/trace/modules.h"

enum { RECENT_SLOTS = 256, RECENT_SHIFT = 16 };

/* Guesses, by address. The releases of these pair with the acquire in settled_module_at. */
static struct module *recent[RECENT_SLOTS];

/* Whether the module has code at the address, and is sure to be there still. */
static bool holds(const struct module *module, uintptr_t address)
{
    return module && address >= module->code_low && address < module->code_high &&
           (module->permanent || __atomic_load_n(&module->announced, __ATOMIC_RELAXED));
}

static struct module *settled_module_at(uintptr_t address)
{
    struct module **slot = &recent[(address >> RECENT_SHIFT) % RECENT_SLOTS];
    struct module *module = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (holds(module, address))
        return module;
    for (module = iflame_modules(); module && !holds(module, address);)
        module = module->next;
    if (module)
        __atomic_store_n(slot, module, __ATOMIC_RELEASE);
    return module;
}

static struct code_address in_module(struct module *module, uintptr_t address)
{
    /* The reader of the trace orders the record before the site; nothing here reads through `ref`. */
    trace_ref ref = __atomic_load_n(&module->ref, __ATOMIC_RELAXED);
    struct hidden_name *name = iflame_hidden_name_to_store(module, address);
    if (!ref || name) {
        iflame_lock();
        ref = iflame_module_record(module);
        if (ref && name)
            iflame_hidden_name_store(module, name);
        iflame_unlock();
    }
    return (struct code_address){ref, ref ? address - module->bias : address};
}

static struct code_address in_unloaded_module(uintptr_t address)
{
    for (const struct module *module = iflame_modules(); module; module = module->next)
        if (module->ref && !module->replaced && address >= module->code_low && address < module->code_high)
            return (struct code_address){module->ref, address - module->bias};
    return (struct code_address){0, address};
}

struct code_address iflame_code_at(uintptr_t address)
{
    struct module *module = settled_module_at(address);
    if (module)
        return in_module(module, address);
    struct code_address found;
    if (iflame_plain_library_at(address, &found))
        return found;

    iflame_lock();
    found = (struct code_address){iflame_generated_at(address), address};
    /* A sample can wait in its ring until its library has been closed. */
    if (!found.code && !iflame_word_is_readable((const void *)(address & ~(sizeof(uint64_t) - 1))) &&
        !iflame_plain_library_was_at(address, &found))
        found = in_unloaded_module(address);
    iflame_unlock();
    return found;
}

void iflame_code_start(void)
{
    iflame_modules_note_permanent();
    for (struct module *module = iflame_modules(); module; module = module->next)
        if (module->permanent)
            iflame_hidden_names_list(module);
    iflame_lock();
    iflame_generated_start();
    iflame_unlock();
}

void iflame_code_restart(void)
{
    iflame_hidden_names_restart();
    iflame_plain_libraries_restart();
    iflame_generated_restart();
}
