/* A *gate* is one --fail-on: a limit on how much a quantity may rise, overall or in a function. It fails only
 * on a rise that is above the noise. The list of gates owns all their texts but `text`. */
#ifndef IFLAME_POST_DIFF_GATES_H
#define IFLAME_POST_DIFF_GATES_H

#include "post/diff/gate_limit.h"
#include "post/support/error.h"

/* A path at fault. */
struct fault {
    uint32_t node; /* of the upright view */
    struct change change;
};

struct gate {
    const char *text;     /* as it was given */
    const char *quantity; /* a weight's name */
    const char *function; /* NULL for overall, "*" for each function */
    struct gate_limit limit;

    /* Once it is judged: */
    struct weight weight;
    bool failed;
    bool undecided;       /* it did not fail, but the runs cannot show that it passed */
    struct change change; /* of the whole, or of the function that rose most */
    const char *outcome;  /* a sentence or two */
    struct fault *faults; /* the greatest first */
    size_t fault_count;
};

/* Starts zeroed. */
struct gates {
    struct gate *items;
    size_t count, capacity;
    struct arena arena;
};

/* Reads "QUANTITY[:FUNCTION]=LIMIT". The text must outlive the gates. */
bool gates_add(struct gates *gates, const char *text, struct error *error);

/* Fails if a gate cannot be evaluated. */
bool gates_judge(struct gates *gates, const struct diff *diff, struct error *error);

bool gates_failed(const struct gates *gates);

/* Lists those that failed, then the undecided, and then the rest. The list belongs to the arena. */
const struct gate **gates_worst_first(struct arena *arena, const struct gates *gates);

/* Words a change in a judged gate's quantity: "10 to 12 (+20%)". The text belongs to the arena. */
const char *gate_describe_change(struct arena *arena, const struct gate *gate, const struct diff *diff,
                                 const struct change *change);

void gates_deinit(struct gates *gates);

#endif
