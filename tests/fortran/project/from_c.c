int from_c(int i)
{
    return i;
}
