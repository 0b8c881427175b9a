#include "runtime/unwind/images.h"

#include "runtime/system/exports.h"

#include <dlfcn.h>
#include <link.h>

enum { MOST_AT_START = 512, STAMPED_BYTES = 1024 };

/* The executable is first. */
static struct image at_start[MOST_AT_START];
static size_t count_at_start;

static bool holds(const struct image *image, uintptr_t address)
{
    return address >= image->low && address < image->high;
}

/* A module starts with the size of each segment and with its build ID. Returns 0 if it is gone:
 * dlclose unmaps a module before _dl_find_object forgets it. */
static uint64_t stamp_of(struct probe *probe, const struct image *image)
{
    if (!probe_range(probe, image->low, STAMPED_BYTES))
        return 0;
    uint64_t stamp = image->table;
    for (size_t i = 0; i < STAMPED_BYTES / sizeof stamp; i++)
        stamp = ((stamp << 5 | stamp >> 59) ^ ((const any_uint64 *)image->low)[i]) * HASH_FACTOR;
    return stamp | 1;
}

static int note_image(struct dl_phdr_info *info, size_t size, void *probe)
{
    (void)size;
    struct image image = {UINTPTR_MAX, 0, 0, 0};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            image.table = start;
        if (segment->p_type == PT_LOAD && start < image.low)
            image.low = start;
        /* Other libraries may lie between the loader's code and its data. */
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && start + segment->p_memsz > image.high)
            image.high = start + segment->p_memsz;
    }
    image.stamp = stamp_of(probe, &image) | 1;
    at_start[count_at_start++] = image;
    return count_at_start == MOST_AT_START;
}

void iflame_images_start(void)
{
    struct probe probe;
    iflame_probe_forget(&probe);
    iflame_exports_start();
    if (!count_at_start)
        dl_iterate_phdr(note_image, &probe);
}

static bool find_from_start(struct probe *probe, uintptr_t address, struct image *image)
{
    for (size_t i = 1; i < count_at_start; i++) {
        if (holds(&at_start[i], address)) {
            *image = at_start[i];
            return stamp_of(probe, image) == image->stamp;
        }
    }
    return false;
}

#if defined(DLFO_EH_SEGMENT_TYPE) && !defined(IFLAME_WITHOUT_FIND_OBJECT)
static bool find_from_loader(struct probe *probe, uintptr_t address, struct image *image)
{
    struct dl_find_object found;
    if (!iflame_find_object || iflame_find_object((void *)address, &found))
        return false;
    image->low = (uintptr_t)found.dlfo_map_start;
    image->high = (uintptr_t)found.dlfo_map_end;
    image->table = (uintptr_t)found.dlfo_eh_frame;
    image->stamp = stamp_of(probe, image);
    return image->stamp;
}
#else
#define find_from_loader(probe, address, image) false
#endif

const struct image *iflame_image_at(struct recent_images *recent, struct probe *probe, uintptr_t address)
{
    if (holds(&at_start[0], address))
        return &at_start[0];
    for (size_t i = 0; i < recent->count && i < RECENT_IMAGES; i++)
        if (holds(&recent->images[i], address))
            return &recent->images[i];
    struct image found;
    if (!find_from_loader(probe, address, &found) && !find_from_start(probe, address, &found))
        return NULL;
    struct image *kept = &recent->images[recent->count++ % RECENT_IMAGES];
    *kept = found;
    return kept;
}
