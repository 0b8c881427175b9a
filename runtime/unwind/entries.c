#include "runtime/unwind/entries.h"

/* Two distances from the start of the table. Every linker writes them so. */
enum { ROW_ENCODING = ENCODED_FROM_TABLE | ENCODED_INT32, ROW_START = 0, ROW_ENTRY = 4, ROW_SIZE = 8 };

static uintptr_t read_row(struct probe *probe, uintptr_t table, uintptr_t field)
{
    return probe_range(probe, field, 4) ? table + (uintptr_t)(int32_t)(*(const any_uint32 *)field) : 0;
}

/* The last entry that starts at or before `address`, or 0. */
static uintptr_t search_table(struct probe *probe, uintptr_t table, uintptr_t address)
{
    struct cursor header = {probe, table, UINTPTR_MAX, false};
    unsigned version = cursor_byte(&header);
    unsigned section_encoding = cursor_byte(&header);
    unsigned count_encoding = cursor_byte(&header);
    unsigned row_encoding = cursor_byte(&header);
    iflame_cursor_pointer(&header, section_encoding & ENCODED_FORMAT);
    size_t low = 0, high = iflame_cursor_pointer(&header, count_encoding);
    if (header.failed || version != 1 || row_encoding != ROW_ENCODING)
        return 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (read_row(probe, table, header.at + middle * ROW_SIZE + ROW_START) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? read_row(probe, table, header.at + (low - 1) * ROW_SIZE + ROW_ENTRY) : 0;
}

static struct cursor open_record(struct probe *probe, uintptr_t address)
{
    struct cursor section = {probe, address, UINTPTR_MAX, false};
    uint64_t length = iflame_cursor_unsigned(&section, 4);
    section.failed |= length == UINT32_MAX; /* the 64-bit form, which no compiler uses here */
    return iflame_cursor_take(&section, length);
}

/* Each letter announces a field of `data`. Only the encoding of addresses matters here. */
static bool read_augmentation(struct cursor letters, struct cursor data, struct frame_entry *entry)
{
    for (uint8_t letter; (letter = cursor_byte(&letters));) {
        if (letter == 'R')
            entry->encoding = cursor_byte(&data);
        else if (letter == 'P')
            iflame_cursor_pointer(&data, cursor_byte(&data) & ENCODED_FORMAT);
        else if (letter == 'L')
            cursor_byte(&data);
    }
    return !data.failed;
}

static bool read_common_part(struct cursor record, struct frame_entry *entry)
{
    uint64_t identifier = iflame_cursor_unsigned(&record, 4);
    unsigned version = cursor_byte(&record);
    struct cursor letters = record;
    while (cursor_byte(&record))
        continue;
    uint8_t first_letter = cursor_byte(&letters);
    entry->has_augmentation = first_letter == 'z';
    if (identifier || (version != 1 && version != 3) || (first_letter && !entry->has_augmentation))
        return false;
    entry->code_alignment = iflame_cursor_uleb(&record);
    entry->data_alignment = iflame_cursor_sleb(&record);
    entry->return_register = version == 1 ? cursor_byte(&record) : (unsigned)iflame_cursor_uleb(&record);
    entry->encoding = ENCODED_WORD;
    if (entry->has_augmentation &&
        !read_augmentation(letters, iflame_cursor_take(&record, iflame_cursor_uleb(&record)), entry))
        return false;
    entry->common_code = record;
    return !record.failed;
}

bool iflame_entry_find(struct probe *probe, uintptr_t table, uintptr_t address, struct frame_entry *entry)
{
    uintptr_t found = table ? search_table(probe, table, address) : 0;
    if (!found)
        return false;
    struct cursor record = open_record(probe, found);
    uintptr_t common_part = record.at;
    common_part -= iflame_cursor_unsigned(&record, 4);
    if (record.failed || !read_common_part(open_record(probe, common_part), entry))
        return false;
    entry->table = table;
    entry->start = iflame_cursor_pointer(&record, entry->encoding);
    uintptr_t size = iflame_cursor_pointer(&record, entry->encoding & ENCODED_FORMAT);
    if (entry->has_augmentation)
        iflame_cursor_take(&record, iflame_cursor_uleb(&record));
    entry->own_code = record;
    return !record.failed && address - entry->start < size;
}
