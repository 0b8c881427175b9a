#include "post/write/writer.h"

const struct writer writers[] = {
    {.name = "folded",
     .extension = "folded",
     .help = "one line a call path: main;f;g VALUE",
     .write = write_folded,
     .shows_paths = true},
};

const size_t writer_count = COUNT_OF(writers);
