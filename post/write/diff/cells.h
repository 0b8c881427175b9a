/* What the picture and the page say about one path or function of a diff. A tone is the kind of change that
 * colours it, and a cell is one of its figures as text. The page's script is given these texts, and only
 * arranges them: post/viewer/html/diff/change.js has the same enumerations. */
#ifndef IFLAME_POST_WRITE_DIFF_CELLS_H
#define IFLAME_POST_WRITE_DIFF_CELLS_H

#include "post/diff/gates.h"

/* What decides its colour: the first of these, after TONE_SAME, that is above the noise. */
enum tone {
    TONE_SAME,
    TONE_APPEARED,
    TONE_VANISHED,
    TONE_MORE_CALLS,
    TONE_FEWER_CALLS,
    TONE_MORE_WEIGHT,
    TONE_LESS_WEIGHT,
    TONE_COUNT
};

struct tone_info {
    const char *class;
    const char *sign; /* starts its label, for those who cannot tell the colours apart */
};

extern const struct tone_info tone_infos[TONE_COUNT];

/* A quantity has three cells: before, after and the change. */
enum { CELLS_OF_A_CHANGE = 3 };

enum diff_cell {
    CELL_CALLS,
    CELL_TOTAL = CELL_CALLS + CELLS_OF_A_CHANGE,
    CELL_SELF = CELL_TOTAL + CELLS_OF_A_CHANGE,
    CELL_BY_COUNT = CELL_SELF + CELLS_OF_A_CHANGE,
    CELL_BY_COST,
    CELL_DETECTABLE,
    CELL_COUNT_TAG,  /* for a label: "×10→400" */
    CELL_WEIGHT_TAG, /* "total +35%" */
    CELL_COUNT
};

struct diff_cells {
    enum tone tone;
    enum tone weight_tone;         /* the same for its weight alone */
    const char *texts[CELL_COUNT]; /* "" where one does not apply */
};

/* `own` is the node's or the function's. The texts belong to the arena. */
struct diff_cells diff_cells_of(struct arena *arena, const struct diff *diff, const struct diff_entry *entry,
                                const struct measures *own, bool has_self);

struct diff_cells diff_cells_of_node(struct arena *arena, const struct diff *diff, uint32_t node);

/* The words that go with the cells and the tones. They belong to the arena or the diff. */
struct diff_terms {
    const char *cells[CELL_COUNT]; /* "" for one that starts no row */
    const char *tones[TONE_COUNT]; /* "" for one that cannot occur */
    const char *title;
    const char *widths;
};

struct diff_terms diff_terms_of(struct arena *arena, const struct diff *diff);

#endif
