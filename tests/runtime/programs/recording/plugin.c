/* A library whose one function is named by the build, so that two of them have the same layout. */
void NAME(void);

void NAME(void)
{
    __asm__ volatile("");
}
