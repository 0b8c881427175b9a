static volatile int value;

__attribute__((constructor)) static void lib_setup(void)
{
    value = 16;
}
__attribute__((destructor)) static void lib_teardown(void)
{
    value = 0;
}
int lib_value(void)
{
    return value;
}
