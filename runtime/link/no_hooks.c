/* Linked only into an executable that is built without hooks. */
#include <stdbool.h>

bool iflame_without_hooks = true;
const char iflame_no_hooks = 1; /* what the wrapper asks the linker for */
