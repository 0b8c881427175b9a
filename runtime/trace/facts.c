#include "runtime/trace/facts.h"

#include "runtime/settings.h"
#include "runtime/system/machine.h"
#include "runtime/trace/records.h"

#include <fcntl.h>
#include <sys/utsname.h>

enum { FACT_SIZE = 64, SECTIONS_SEARCHED = 128, COMMENT_SIZE = 1024 };

static void store_fact(const char *key, const char *value)
{
    if (*value)
        iflame_records_add_property(0, key, value);
}

/* A forked child keeps its parent's answers: a seccomp filter may since have forbidden the questions. */
static void store_processors(void)
{
    static char model[FACT_SIZE], count[FACT_SIZE];
    static bool asked;
    if (!asked) {
        struct text text = TEXT_IN(model);
        iflame_append_cpu_model(&text);
        text = TEXT_IN(count);
        iflame_append_cpu_count(&text);
        asked = true;
    }
    store_fact("cpu", model);
    store_fact("cpu-count", count);
}

void iflame_store_run_facts(void)
{
    const char *end = iflame_settings.arguments + iflame_settings.arguments_size;
    for (const char *argument = iflame_settings.arguments; argument < end;
         argument += iflame_length(argument) + 1)
        iflame_records_add_property(0, "argument", argument);
    static struct utsname system;
    SYSCALL(uname, &system);
    iflame_records_add_property(0, "host", system.nodename);
    store_processors();
    char load[FACT_SIZE];
    struct text text = TEXT_IN(load);
    iflame_append_load(&text);
    store_fact("load", load);
    store_fact("tags", iflame_settings.tags);
}

static const ElfW(Shdr) * find_comment(int descriptor)
{
    static const char wanted[] = ".comment";
    static ElfW(Shdr) sections[SECTIONS_SEARCHED];
    ElfW(Ehdr) header;
    ElfW(Shdr) names;
    if (iflame_read_at(descriptor, &header, sizeof header, 0) != sizeof header ||
        iflame_read_at(descriptor, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names) !=
            sizeof names)
        return NULL;
    long count = iflame_read_at(descriptor, sections, sizeof sections, header.e_shoff) / (long)sizeof names;
    for (long i = 0; i < count && i < header.e_shnum; i++) {
        char name[sizeof wanted];
        if (sections[i].sh_type == SHT_PROGBITS && !(sections[i].sh_flags & SHF_ALLOC) &&
            iflame_read_at(descriptor, name, sizeof name, names.sh_offset + sections[i].sh_name) ==
                sizeof name &&
            iflame_same_bytes(name, wanted, sizeof name))
            return &sections[i];
    }
    return NULL;
}

static void store_comment(const struct module *module, int descriptor)
{
    static char text[COMMENT_SIZE];
    const ElfW(Shdr) *section = find_comment(descriptor);
    if (!section)
        return;
    long size =
        iflame_read_at(descriptor, text, section->sh_size < sizeof text ? section->sh_size : sizeof text,
                       section->sh_offset);
    for (long start = 0, at = 0; at < size; at++) {
        if (text[at])
            continue;
        if (at > start)
            iflame_records_add_property(module->ref, "compiler", text + start);
        start = at + 1;
    }
}

void iflame_store_compilers(const struct module *module)
{
    int descriptor = iflame_open(module->path, O_RDONLY);
    if (descriptor < 0)
        return;
    struct file_status status;
    if (!iflame_status_of_descriptor(descriptor, &status) && iflame_same_file(&status, &module->file))
        store_comment(module, descriptor);
    iflame_close(descriptor);
}
