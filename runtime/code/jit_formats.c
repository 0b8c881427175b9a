#include "runtime/code/jit_formats.h"

#include "runtime/code/ranges.h"
#include "runtime/support/text.h"
#include "runtime/system/kernel.h"

static const char *after_field(const char *text, uint64_t *number)
{
    text = iflame_parse_hexadecimal(text, number);
    return text && (*text == ' ' || *text == '\t') ? iflame_skip_blanks(text) : NULL;
}

/* START SIZE NAME */
static bool take_map_line(const char *line, const struct jit_listener *listener)
{
    uint64_t start, size;
    const char *name = after_field(after_field(line, &start), &size);
    if (!name || !*name || size > UINT64_MAX - start)
        return false;
    listener->load(start, size, name);
    return true;
}

void iflame_read_perf_map(struct lines *lines, uint64_t end, const struct jit_listener *listener,
                          struct map_problems *problems)
{
    for (const char *line; lines->offset < end && (line = iflame_next_line(lines));) {
        const char *after_mark = iflame_after(line, "\xef\xbb\xbf"); /* of the byte order */
        line = after_mark ? after_mark : line;
        if (!*iflame_skip_blanks(line) || take_map_line(line, listener) || problems->count++ > 0)
            continue;
        struct text first = TEXT_IN(problems->first);
        iflame_append(&first, line);
    }
}

/* The layouts of tools/perf/Documentation/jitdump-specification.txt in Linux, as far as they are used. */
enum { DUMP_MAGIC = 0x4A695444, DUMP_HEADER_SIZE = 40, DUMP_LOAD = 0, DUMP_MOVE = 1 };

struct dump_header {
    uint32_t magic, version, size;
};

struct dump_record {
    uint32_t type, size;
    uint64_t time;
    uint32_t pid, tid;
    uint64_t virtual_address;
    union {
        struct {
            uint64_t address, size, number;
            char name[LONGEST_RANGE_NAME + 1];
        } load;
        struct {
            uint64_t from, to, size, number;
        } move;
    };
};

enum { DUMP_PREFIX_SIZE = offsetof(struct dump_record, pid) };

static bool take_dump_record(struct dump_record *record, const struct jit_listener *listener)
{
    size_t name_at = offsetof(struct dump_record, load.name);
    if (record->type == DUMP_LOAD) {
        if (record->size <= name_at)
            return false;
        size_t room = record->size - name_at;
        record->load.name[room < LONGEST_RANGE_NAME ? room : LONGEST_RANGE_NAME] = '\0';
        listener->load(record->load.address, record->load.size, record->load.name);
    } else if (record->type == DUMP_MOVE) {
        if (record->size < offsetof(struct dump_record, move.number))
            return false;
        listener->move(record->move.from, record->move.to);
    }
    return record->size >= DUMP_PREFIX_SIZE;
}

bool iflame_read_jitdump(int descriptor, uint64_t *offset, uint64_t end, const struct jit_listener *listener)
{
    if (*offset == 0) {
        struct dump_header header;
        if (end < DUMP_HEADER_SIZE || iflame_read_at(descriptor, &header, sizeof header, 0) != sizeof header)
            return true;
        if (header.magic != DUMP_MAGIC || header.size < DUMP_HEADER_SIZE)
            return false;
        *offset = header.size;
    }
    static struct dump_record record;
    while (*offset < end) {
        long length = iflame_read_at(descriptor, &record, sizeof record, *offset);
        /* Zeros are room that the JIT has set aside. */
        if (length < DUMP_PREFIX_SIZE || record.size > end - *offset ||
            (record.size == 0 && record.type == 0))
            break;
        if (!take_dump_record(&record, listener))
            return false;
        *offset += record.size;
    }
    return true;
}
