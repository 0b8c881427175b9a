static int hidden(int x)
{
    return x * x;
}
int lib_square(int x)
{
    return hidden(x);
}
int lib_apply(int (*fn)(int), int x)
{
    return fn(x);
}
