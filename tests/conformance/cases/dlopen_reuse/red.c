static int red_leaf(int x)
{
    return x + 1;
}
int entry(int x)
{
    return red_leaf(x);
}
