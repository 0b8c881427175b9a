/* The limit of a gate, which is what follows the "=" of --fail-on. It is a percentage ("5%"), an amount
 * ("+100", "+5ms", "+1M"), or both ("5%,+100"). A rise is over the limit if it is over each part.
 *
 * No amount is assumed where none is given. One more call can be one more query or fsync, and a gate that
 * let it pass would do so in silence. */
#ifndef IFLAME_POST_DIFF_GATE_LIMIT_H
#define IFLAME_POST_DIFF_GATE_LIMIT_H

#include "post/diff/diff.h"

struct gate_limit {
    double fraction;
    const char *amount_text; /* what follows the "+", or NULL */
    double amount;           /* in the unit of a change's values, once it has been read */
};

/* Returns whether the text, which must outlive the limit, has one of the three forms. */
bool gate_limit_read(struct gate_limit *limit, const char *text);

/* The amount is read later, since the unit of an imported profile is not known before. Returns NULL, or else
 * advice on how to write an amount of this weight. */
const char *gate_limit_read_amount(struct gate_limit *limit, const struct weight *weight);

/* Whether its figures are over the limit, be they above the noise or not. */
bool gate_limit_is_exceeded(const struct gate_limit *limit, const struct change *change);

/* The limit as a fraction of the value before. */
double gate_limit_fraction(const struct gate_limit *limit, const struct change *change);

#endif
