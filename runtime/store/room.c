#include "runtime/store/room.h"

#include "runtime/store/run.h"
#include "runtime/system/arch.h"

#include <errno.h>
#include <sys/resource.h>

enum { RESERVE_DIVISOR = 10, SHARE_OF_RESERVE_DIVISOR = 16 };

#define LARGEST_RESERVE (UINT64_C(1) << 30)

int iflame_room_on_disk(struct disk disk, uint64_t growth, uint64_t size)
{
    if (disk.size == 0)
        return 0;
    uint64_t left = disk.free - iflame_smaller(disk.free, growth);
    bool is_in_reserve = left < iflame_smaller(disk.size / RESERVE_DIVISOR, LARGEST_RESERVE);
    uint64_t allowed = is_in_reserve ? left / SHARE_OF_RESERVE_DIVISOR : left;
    if (size <= allowed && iflame_run_children_bytes() <= allowed)
        return 0;
    return left ? -TRACE_DISK_RESERVED : -ENOSPC;
}

uint64_t iflame_room_for_trace(struct disk disk)
{
    return iflame_smaller(disk.size ? disk.free / 2 : UINT64_MAX, iflame_limit(RLIMIT_FSIZE));
}
