/* The process's sets of labels, each kept once and bounded in number. A known one takes no lock and no
 * system call. Safe in a signal handler. */
#ifndef IFLAME_STATE_LABEL_SETS_H
#define IFLAME_STATE_LABEL_SETS_H

#include "runtime/state/texts.h"
#include "runtime/trace/functions.h"

/* Sorted by key. Both are indexes into iflame_texts. */
struct label_list {
    uint32_t count;
    struct label_pair {
        uint16_t key, value;
    } pairs[TRACE_MOST_LABEL_KEYS];
};

/* Stays in place for good, also in a forked child. */
struct label_set {
    struct label_list list;
    struct function function; /* stands for it in the node that is its root */
};

/* Gives `key` this value, or none for NULL. */
void iflame_label_list_put(struct label_list *list, const struct user_text *key,
                           const struct user_text *value);

/* The set for a list that is not empty. Past the bound it has "[other]" for some values or all, and at
 * last it is NULL. */
struct label_set *iflame_label_set_of(const struct label_list *list);

/* Gives `function` a ref in this process's trace, or returns false. With signals blocked. */
bool iflame_label_set_record(struct label_set *set);

/* For a forked child, with the process lock. */
void iflame_label_sets_restart(void);

#endif
