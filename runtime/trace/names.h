/* Copies the symbols of the called functions into the trace, so that it outlives its binaries. */
#ifndef IFLAME_NAMES_H
#define IFLAME_NAMES_H

struct module;

/* These name the functions first called since the last time. They need the process lock. */
void iflame_store_names(void);
void iflame_store_names_of(struct module *module);

#endif
