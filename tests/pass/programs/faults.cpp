// For -fnon-call-exceptions: loads throw out of the middle of a basic block, and of a loop with known rounds.
#include <csignal>

enum { CELLS = 64, BAD_CELL = 40 };

int steps;
int *cells[CELLS];

static void on_fault(int)
{
    throw 1;
}

static void before()
{
    steps++;
}

static void after()
{
    steps--;
}

static int weight(int index)
{
    return index + 1;
}

__attribute__((noinline)) static int probe(const volatile int *cell)
{
    before();
    int value = *cell;
    after();
    return value;
}

__attribute__((noinline)) static int sum()
{
    int total = 0;
    for (int i = 0; i < CELLS; i++) {
        int factor = weight(i);
        total += factor * *cells[i];
    }
    return total;
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = on_fault;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    for (int i = 0; i < BAD_CELL; i++)
        cells[i] = &steps;
    for (int i = 0; i < 10; i++) {
        try {
            probe(cells[i % 2 ? BAD_CELL : 0]);
        } catch (int) {
            steps = 0;
        }
    }
    try {
        return sum() + 1;
    } catch (int) {
        return 0;
    }
}
