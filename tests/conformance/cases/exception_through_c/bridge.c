static void c_inner(void (*fn)(void))
{
    fn();
}
void c_outer(void (*fn)(void))
{
    c_inner(fn);
}
