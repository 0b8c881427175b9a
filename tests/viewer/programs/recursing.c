/* A program for the page's tests, with each kind of recursion. Its counts follow from the arguments
 * in main. */
static volatile unsigned sink;

static void work(void)
{
    for (int i = 0; i < 20000; i++)
        sink++;
}

/* NOLINTBEGIN(misc-no-recursion) */
/* Goes deeper than paths are kept, so that calls are folded. */
static void dive(int levels)
{
    work();
    if (levels > 1)
        dive(levels - 1);
    sink++;
}

static void odd(int number);

static void even(int number)
{
    work();
    if (number)
        odd(number - 1);
    sink++;
}

static void odd(int number)
{
    if (number)
        even(number - 1);
    sink++;
}

/* Is called once from outside, and far more often by itself. */
static void branch(int levels)
{
    work();
    for (int i = 0; levels && i < 10; i++)
        branch(levels - 1);
}
/* NOLINTEND(misc-no-recursion) */

static void paddle(void)
{
    dive(4);
    sink++;
}

int main(void)
{
    dive(1000);
    paddle();
    even(301);
    branch(3);
    return 0;
}
