static int right(int x)
{
    return x * 10;
}
static int step(int x)
{
    return right(x);
}
int (*const other_step)(int) = step;
