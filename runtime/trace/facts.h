/* The properties that tell whether two runs can be compared. Of the environment, they hold only the
 * IFLAME_* settings. Needs the process lock. */
#ifndef IFLAME_FACTS_H
#define IFLAME_FACTS_H

/* The command, the machine, its load, the user's tags and the place in a parallel job. */
void iflame_store_run_facts(void);

#endif
