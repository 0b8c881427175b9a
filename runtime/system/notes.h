/* Reads the ELF notes of a loaded module. iflame's own notes have the owner "iflame". */
#ifndef IFLAME_NOTES_H
#define IFLAME_NOTES_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NOTE_OWNER "iflame"
/* The distance from the note's content to the module's struct iflame_runtime, as an int32_t. */
#define NOTE_RUNTIME 1
/* "key=value" strings about the build, each ended by a zero byte. The wrapper writes these. */
#define NOTE_BUILD 2

struct note_cursor {
    uintptr_t bias;
    const ElfW(Phdr) * segment, *segments_end;
    size_t offset;
    /* The note that was found last. */
    const char *content;
    uint32_t size;
};

struct note_cursor iflame_notes(uintptr_t bias, const ElfW(Phdr) * segments, size_t count);
bool iflame_next_note(struct note_cursor *cursor, const char *owner, uint32_t type);

/* The string after `previous` in the module's build notes; start with NULL. NULL after the last. */
const char *iflame_next_build_entry(struct note_cursor *cursor, const char *previous);

#endif
