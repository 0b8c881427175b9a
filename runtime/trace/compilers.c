#include "runtime/trace/compilers.h"

#include "runtime/support/text.h"
#include "runtime/trace/records.h"

#include <fcntl.h>
#include <link.h>

enum { SECTIONS_SEARCHED = 128, COMMENT_SIZE = 1024 };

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

static void store_comment(trace_ref module, int descriptor)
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
            iflame_records_add_property(module, "compiler", text + start);
        start = at + 1;
    }
}

void iflame_store_compilers(trace_ref module, const char *path, const struct file_status *file)
{
    int descriptor = iflame_open(path, O_RDONLY);
    if (descriptor < 0)
        return;
    struct file_status status;
    if (!iflame_status_of_descriptor(descriptor, &status) && iflame_same_file(&status, file))
        store_comment(module, descriptor);
    iflame_close(descriptor);
}
