static int step(int x)
{
    return x + 1;
}

int work(int x)
{
    return step(x) + step(x);
}
