#include "runtime/system/machine.h"

#include "runtime/system/kernel.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

enum { MOST_CPUS = 8192 };

static size_t word_length(const char *word)
{
    size_t length = 0;
    while (word[length] > ' ')
        length++;
    return length;
}

void iflame_append_cpu_model(struct text *text)
{
#if defined(__x86_64__) || defined(__i386__)
    enum { BRAND_LEAVES = 3 };
    const unsigned first_leaf = 0x80000002U;
    static unsigned brand[BRAND_LEAVES * 4 + 1];
    if ((unsigned)__get_cpuid_max(0x80000000U, NULL) < first_leaf + BRAND_LEAVES - 1)
        return;
    for (size_t i = 0; i < BRAND_LEAVES; i++)
        __cpuid(first_leaf + (unsigned)i, brand[4 * i], brand[4 * i + 1], brand[4 * i + 2], brand[4 * i + 3]);
    const char *name = (const char *)brand;
    while (*name == ' ')
        name++;
    size_t length = iflame_length(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    iflame_append_bytes(text, name, length);
#else
    /* An Arm processor has no name, but this number tells its maker, part and revision. */
    char number[32];
    if (!iflame_read_text("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", number, sizeof number))
        return;
    iflame_append(text, "Arm, MIDR ");
    iflame_append_bytes(text, number, word_length(number));
#endif
}

void iflame_append_cpu_count(struct text *text)
{
    static unsigned long mask[MOST_CPUS / 8 / sizeof(long)];
    long size = SYSCALL(sched_getaffinity, 0, sizeof mask, mask);
    uint64_t count = 0;
    for (long i = 0; i < size / (long)sizeof(long); i++)
        for (unsigned long bits = mask[i]; bits; bits &= bits - 1)
            count++;
    if (count)
        iflame_append_number(text, count);
}

void iflame_append_load(struct text *text)
{
    char line[32];
    if (iflame_read_text("/proc/loadavg", line, sizeof line))
        iflame_append_bytes(text, line, word_length(line));
}
