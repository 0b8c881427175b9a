/* What the picture and the page say about one entry of a diff. Their scripts are given these texts, and
 * only arrange them: svg/viewer/change.js has the same enumerations. */
#ifndef IFLAME_POST_WRITE_DIFF_CELLS_H
#define IFLAME_POST_WRITE_DIFF_CELLS_H

#include "post/diff/gates.h"
#include "post/support/map.h"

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

/* Whether its count went one way and its weight the other, which then needs a mark of its own. */
bool diff_cells_are_opposed(const struct diff_cells *cells);

/* The words that go with the cells and the tones. */
struct diff_terms {
    const char *cells[CELL_COUNT]; /* "" for one that starts no row */
    const char *tones[TONE_COUNT]; /* "" for one that cannot occur */
    const char *title;
    const char *widths;
};

struct diff_terms diff_terms_of(struct arena *arena, const struct diff *diff);

/* Numbers texts, each once, from 0 for "". Starts zeroed. */
struct text_table {
    const char **texts;
    size_t capacity;
    struct map by_hash;
    struct arena arena;
};

uint32_t text_table_number(struct text_table *table, const char *text);
void text_table_deinit(struct text_table *table);

#endif
