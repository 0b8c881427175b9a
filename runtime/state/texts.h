/* The strings that a program passes to iflame.h, each kept once by its content, and bounded in number
 * and length. A known one takes no lock and no system call. Call these once iflame_thread_ready has
 * returned a thread, and without the process lock. Safe in a signal handler. */
#ifndef IFLAME_STATE_TEXTS_H
#define IFLAME_STATE_TEXTS_H

#include "runtime/system/arch.h"
#include "runtime/trace_format.h"

#include <stddef.h>

enum { MOST_TEXTS = 4 * TRACE_MOST_NAMES };

enum text_use {
    TEXT_ZONE,
    TEXT_MARK,
    TEXT_LABEL_KEY,
    TEXT_LABEL_VALUE,
    TEXT_HEAP,
    TEXT_TYPE,
    TEXT_USE_COUNT
};

/* Stays in place for good, also in a forked child. */
struct user_text {
    const char *string;
    const struct user_text *key; /* of a label's value */
    uint32_t hash;
    uint16_t length;
    uint16_t use;
    uint16_t value_count; /* of a label's key */
    trace_ref ref;        /* see iflame_text_ref */
};

/* Zones use the addresses of their texts as those of functions. */
extern HIDDEN struct user_text iflame_texts[MOST_TEXTS];

/* The name of a zone, mark, heap or type, or a label's key. Misuse is counted, and never gives NULL: a null
 * or empty string becomes "[unnamed]", a long one is cut, and one too many becomes "[other]". */
struct user_text *iflame_text_intern(enum text_use use, const char *string);
/* The same for a value of the label `key`. */
struct user_text *iflame_text_intern_value(struct user_text *key, const char *string);
struct user_text *iflame_text_other(void);

/* Its TRACE_RECORD_TEXT in this process's trace, added if need be; 0 if there is no room. */
trace_ref iflame_text_ref(struct user_text *text);

/* Counts one case for the report to warn of. */
void iflame_misuse(enum trace_misuse_kind kind);

/* For a forked child, with the process lock. */
void iflame_texts_restart(void);

static inline bool iflame_is_zone(uintptr_t address)
{
    return address - (uintptr_t)iflame_texts < sizeof iflame_texts;
}

/* The name of the zone with this address, or NULL for a function. */
static inline const char *iflame_zone_name(uintptr_t address)
{
    return iflame_is_zone(address) ? ((struct user_text *)address)->string : NULL;
}

#endif
