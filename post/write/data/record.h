/* A function as JSON and CSV give it: the same values under the same keys. docs/data.md explains each. */
#ifndef IFLAME_POST_WRITE_DATA_RECORD_H
#define IFLAME_POST_WRITE_DATA_RECORD_H

#include "post/view/fields.h"

enum { RECORD_SIZE = 63 };

struct record {
    struct {
        const char *key;
        struct value value;
    } items[RECORD_SIZE];
};

struct record function_record(const struct function *function);

#endif
