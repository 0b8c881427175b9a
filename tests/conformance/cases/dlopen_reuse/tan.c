static int tan_leaf(int x)
{
    return x + 2;
}
int entry(int x)
{
    return tan_leaf(x);
}
