/* gcc unrolls the inner loop of `fill`, and leaves the outer one between the entry and the exit of the second
 * `step`. The arithmetic is too long for gcc to turn that loop. */
unsigned cells[256], results[256];
volatile int last_row = 100, reports;

__attribute__((noinline)) static void report(void)
{
    while (reports < last_row)
        reports++;
}

__attribute__((always_inline)) static inline int step(int row, int column, int last, int is_reported)
{
    if (is_reported)
        report();
    unsigned x = cells[2 * row + column];
    x *= x + 1, x ^= x >> 3, x *= x + 5, x ^= x >> 7, x *= x + 9, x ^= x >> 2, x *= x + 3;
    results[2 * row + column] = x;
    if (column == 1 && row == last) {
        cells[0]++;
        return 1;
    }
    return 0;
}

__attribute__((noinline)) static void fill(int last)
{
    for (int row = 0;; row++)
        for (int column = 0; column < 2; column++)
            if (step(row, column, last, 0))
                goto done;
done:
    step(0, 0, last, 1);
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        fill(last_row);
}
