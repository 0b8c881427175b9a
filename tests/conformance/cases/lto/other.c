static __attribute__((noinline)) int local(int x)
{
    return x - 7;
}
int other(int x)
{
    return local(x) + local(x + 1);
}
