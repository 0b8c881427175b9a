/* Spells a diff's numbers and paths for people, so that its findings and all its outputs agree. Numbers are
 * returned by value, and other texts are constant or belong to the arena. */
#ifndef IFLAME_POST_DIFF_WORDING_H
#define IFLAME_POST_DIFF_WORDING_H

#include "post/diff/diff.h"
#include "post/support/numbers.h"

/* A value of `self` or `total`, in the weight's unit: "1.20 ms", "3 KiB", "12.3%". */
struct number diff_format_weight(const struct diff *diff, double value);

/* The same with a sign, for a difference: "+1.20 ms". */
struct number diff_format_difference(const struct diff *diff, double difference);

/* What goes before a side's value: ">" for a lower bound, "~" for an estimate, both or neither. */
const char *diff_value_signs(const struct diff *diff, const struct change *change, enum side side,
                             bool estimated);

/* A value of `calls`, which may have a fraction: "1,200", "2.5". */
struct number diff_format_calls(double calls);

struct number diff_format_factor(double ratio);     /* "2.5", "40" */
struct number diff_format_percent(double fraction); /* "3.5%", "12%" */

/* A ratio: "+12%", "-3.5%", "+<0.1%", "x40", "new", "gone", "0%". */
struct number diff_format_ratio(double ratio);

/* Its ratio, which is like ">x40" if only a bound is known. */
struct number diff_format_change(const struct change *change);

/* A function's name, short enough for a sentence. */
const char *diff_short_name(struct arena *arena, const char *name);

/* What follows "the": "self time of `parse`", "running time of `parse` itself". With a NULL function, what
 * follows "its": "total time", "own running time". */
const char *diff_name_quantity(struct arena *arena, const struct weight *weight, bool is_total,
                               const char *function);

/* "main > parse_row > lookup", with the middle of a long path left out. */
const char *diff_path_text(struct arena *arena, const struct view *view, uint32_t node);

PRINTF_FORMAT(3, 4)
void sentences_add(struct sentences *sentences, struct arena *arena, const char *format, ...);

#endif
