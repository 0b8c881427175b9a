#include "tests/structure/permissions.h"

#include <fnmatch.h>
#include <stdio.h>

void assert_permitted(const char *uses, const struct permission *permissions, int count)
{
    char user[256], used[256];
    int lines = 0;
    for (int length; sscanf(uses, "%255s %255s%n", user, used, &length) == 2; uses += length, lines++) {
        bool permitted = false;
        for (int i = 0; i < count; i++)
            permitted |= !fnmatch(permissions[i].user, user, FNM_EXTMATCH) &&
                         !fnmatch(permissions[i].used, used, FNM_EXTMATCH);
        ck_assert_msg(permitted, "%s may not use %s", user, used);
    }
    ck_assert_int_gt(lines, 0);
}
