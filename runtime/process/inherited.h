/* The nodes that a forked child still sees of its parent's trace.
 *
 * A signal handler can fork in the middle of a hook, and the child return into that hook, which holds such
 * nodes in its registers. So they stay mapped, but privately. The hook may then push one, after the child has
 * adopted its other calls. The next entry notices it by its generation. */
#ifndef IFLAME_INHERITED_H
#define IFLAME_INHERITED_H

/* For a child that has no trace of its own yet, with signals blocked. */
void iflame_inherited_detach(void);

#endif
