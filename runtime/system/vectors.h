/* A trap comes between any two instructions of the program, and keeps only as much of the vector registers as
 * the runtime's own code can change. The C library's string functions change more. */
#ifndef IFLAME_VECTORS_H
#define IFLAME_VECTORS_H

/* Needs 4 KiB of stack. */
void iflame_call_keeping_vectors(void (*function)(void *), void *argument);

#endif
