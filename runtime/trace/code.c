#include "runtime/trace/code.h"

#include "runtime/system/lock.h"
#include "runtime/trace/modules.h"

struct code_address iflame_code_at(uintptr_t address)
{
    iflame_lock();
    const struct module *module = iflame_module_at(address);
    iflame_unlock();
    return module ? (struct code_address){module->ref, address - module->bias}
                  : (struct code_address){0, address};
}
