#include "runtime/system/notes.h"

#include "runtime/support/text.h"
#include "runtime/system/memory.h"

struct note_cursor iflame_notes(uintptr_t bias, const ElfW(Phdr) * segments, size_t count)
{
    return (struct note_cursor){.bias = bias, .segment = segments, .segments_end = segments + count};
}

/* A segment's own alignment does not tell its notes': mold puts those of 4 and 8 bytes in one. The only
 * ones of 8 are GNU properties, which read the same either way, but may have a word of padding in front. */
enum { NOTE_ALIGNMENT = 4 };

static bool next_in_segment(struct note_cursor *cursor, const char *owner, uint32_t type)
{
    const char *start = (const char *)(cursor->bias + cursor->segment->p_vaddr);
    size_t size = cursor->segment->p_memsz;
    while (cursor->offset + sizeof(ElfW(Nhdr)) <= size) {
        const ElfW(Nhdr) *note = (const void *)(start + cursor->offset);
        if (note->n_namesz == 0 && cursor->offset % 8 != 0 && cursor->segment->p_align == 8) {
            cursor->offset += NOTE_ALIGNMENT;
            continue;
        }
        if (note->n_namesz > size || note->n_descsz > size)
            return false;
        size_t content_at = iflame_round_up(cursor->offset + sizeof *note + note->n_namesz, NOTE_ALIGNMENT);
        if (content_at + note->n_descsz > size)
            return false;
        cursor->offset = iflame_round_up(content_at + note->n_descsz, NOTE_ALIGNMENT);
        if (note->n_type == type && note->n_namesz > iflame_length(owner) &&
            iflame_same_bytes(note + 1, owner, iflame_length(owner) + 1)) {
            cursor->content = start + content_at;
            cursor->size = note->n_descsz;
            return true;
        }
    }
    return false;
}

bool iflame_next_note(struct note_cursor *cursor, const char *owner, uint32_t type)
{
    for (; cursor->segment < cursor->segments_end; cursor->segment++, cursor->offset = 0)
        if (cursor->segment->p_type == PT_NOTE && next_in_segment(cursor, owner, type))
            return true;
    return false;
}

const char *iflame_next_build_entry(struct note_cursor *cursor, const char *previous)
{
    const char *next = previous ? previous + iflame_length(previous) + 1 : NULL;
    if (next && next < cursor->content + cursor->size && *next)
        return next;
    while (iflame_next_note(cursor, NOTE_OWNER, NOTE_BUILD))
        if (cursor->size > 1 && cursor->content[cursor->size - 1] == '\0')
            return cursor->content;
    return NULL;
}
