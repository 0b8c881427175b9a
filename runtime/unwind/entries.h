/* Finds a function's entry in .eh_frame, through the sorted table in .eh_frame_hdr. */
#ifndef IFLAME_ENTRIES_H
#define IFLAME_ENTRIES_H

#include "runtime/unwind/cursor.h"

/* An FDE, with what its CIE says. */
struct frame_entry {
    uintptr_t table, start;
    uint64_t code_alignment;
    int64_t data_alignment;
    unsigned return_register, encoding;
    bool has_augmentation;
    struct cursor common_code, own_code;
};

/* Returns false if no entry covers `address`, or the tables are damaged or of an unknown kind. */
bool iflame_entry_find(struct probe *probe, uintptr_t table, uintptr_t address, struct frame_entry *entry);

#endif
