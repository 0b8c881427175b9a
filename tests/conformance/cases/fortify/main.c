/* With optimization and _FORTIFY_SOURCE, libc headers define inline wrappers
   that some compilers instrument as if the program had written them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile size_t length = 3;

static int parse(const char *text)
{
    char a[16], b[16];
    memset(a, 0, sizeof a);
    memcpy(a, text, length);
    strcpy(b, a);
    return atoi(b);
}

int main(void)
{
    printf("sum %d", parse("1234") + parse("5678"));
    putchar('\n');
    return 0;
}
