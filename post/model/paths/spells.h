/* Spells say when a path's self time was spent. Each is some time of one kind that lies within a stretch of
 * the run: one sample, one wait, or several that the recorder has merged. The time counts as spread evenly
 * over the stretch, which a single wait fills.
 *
 * A list of spells is one heap block in no order, freed with free(). NULL is the empty one. */
#ifndef IFLAME_POST_MODEL_PATHS_SPELLS_H
#define IFLAME_POST_MODEL_PATHS_SPELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Saved traces and pages hold these values. */
enum spell_kind { SPELL_RUNNING, SPELL_BLOCKED, SPELL_PREEMPTED, SPELL_KIND_COUNT };

/* From `from_ns` up to `to_ns`, both since a run's start. */
struct stretch {
    uint64_t from_ns, to_ns;
};

struct spell {
    struct stretch stretch;
    uint64_t ns;
    enum spell_kind kind;
};

struct spells {
    size_t count, capacity;
    struct spell items[];
};

static inline size_t spells_count(const struct spells *spells)
{
    return spells ? spells->count : 0;
}

void spells_add(struct spells **spells, struct spell spell);
void spells_merge(struct spells **into, const struct spells *from);

/* Returns a copy in the order of time, which is the same for equal lists. */
struct spells *spells_sorted(const struct spells *spells);

/* Leaves the part of a spell that lies within a stretch, and returns whether that has any time. */
bool spell_clip(struct spell *spell, struct stretch stretch);

#endif
