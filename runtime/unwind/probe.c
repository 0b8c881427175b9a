#include "runtime/unwind/probe.h"

#include "runtime/system/kernel.h"

void iflame_probe_forget(struct probe *probe)
{
    for (size_t i = 0; i < PROBE_SLOTS; i++)
        probe->page_ends[i] = 0;
}

bool iflame_probe_new_page(struct probe *probe, uintptr_t address)
{
    if (!iflame_word_is_readable((const void *)(address - address % sizeof address)))
        return false;
    *probe_slot(probe, address) = address | (PROBE_PAGE - 1);
    return true;
}
