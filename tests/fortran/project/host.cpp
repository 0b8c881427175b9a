extern "C" void sweep();

int main()
{
    sweep();
}
