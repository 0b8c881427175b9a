/* Multiplies matrices, with one call for each dot product: kernel [ROUNDS]. Prints a checksum. */
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256 };

static double left[SIDE][SIDE], right_columns[SIDE][SIDE], product[SIDE][SIDE];

static void fill(double matrix[SIDE][SIDE], int seed)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        matrix[i / SIDE][i % SIDE] = (i * 31 + seed) % 17;
}

static double dot(const double *row, const double *column)
{
    double sum = 0;
    for (int i = 0; i < SIDE; i++)
        sum += row[i] * column[i];
    return sum;
}

static double multiply(void)
{
    double sum = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            sum += product[row][column] = dot(left[row], right_columns[column]);
    return sum;
}

int main(int argc, char **argv)
{
    double sum = 0;
    for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
        fill(left, round);
        fill(right_columns, round + 1);
        sum += multiply();
    }
    printf("%.0f\n", sum);
    return 0;
}
