/* What the tests of the importers share. */
#ifndef IFLAME_TESTS_IMPORT_CHECKS_H
#define IFLAME_TESTS_IMPORT_CHECKS_H

#include "tests/support/harness.h"

/* Copies the files of tests/import/samples to the current folder, and makes samples.hpl of its listing. */
void copy_samples(void);

/* What "iflame-report in --folded OPTIONS" does with this text in the file "in". */
struct outcome fold(const char *content, const char *options);

void assert_refused(const char *command, const char *cause);

#endif
