#include "symbolizer/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *real_folder_of(const char *path)
{
    char *folder = realpath(path, NULL);
    if (folder)
        *strrchr(folder, '/') = '\0';
    return folder;
}

enum module_status elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == EACCES ? MODULE_UNREADABLE : MODULE_MISSING;
    int descriptor = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY) : -1;
    if (descriptor < 0)
        return MODULE_UNREADABLE;

    elf_version(EV_CURRENT);
    bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    Elf *elf = regular ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    char *folder = elf_kind(elf) == ELF_K_ELF ? real_folder_of(path) : NULL;
    if (!folder) {
        elf_end(elf);
        close(descriptor);
        return MODULE_UNREADABLE;
    }
    *file = (struct elf_file){
        .elf = elf,
        .descriptor = descriptor,
        .folder = folder,
        .size = (uint64_t)status.st_size,
        .modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000U + (uint64_t)status.st_mtim.tv_nsec,
    };
    return MODULE_FOUND;
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->folder);
    *file = (struct elf_file){0};
}

void elf_file_release_descriptor(struct elf_file *file)
{
    if (!file->elf || elf_cntl(file->elf, ELF_C_FDREAD) != 0)
        return;
    close(file->descriptor);
    file->descriptor = -1;
}

bool elf_file_has_build_id(const struct elf_file *file, const void *build_id, size_t size)
{
    const void *own;
    ssize_t own_size = dwelf_elf_gnu_build_id(file->elf, &own);
    return own_size > 0 && (size_t)own_size == size && memcmp(own, build_id, size) == 0;
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    }
    return NULL;
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *section)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(file->elf, &names) == 0 ? elf_strptr(file->elf, names, section->sh_name) : NULL;
    return name ? name : "";
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_file_section_name(file, &header);
        if (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0)
            return true;
    }
    return false;
}
