/* The reader's libFuzzer target. fuzz.sh builds and runs it. */
#include "tests/reader/exercise.h"
#include "tests/saved/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!exercise_saved(bytes, size))
        exercise_reader(bytes, size);
    return 0;
}
