/* Built with a plain compiler. */
extern "C" void call_and_catch(void (*function)())
{
    try {
        function();
    } catch (int) {
    }
}
