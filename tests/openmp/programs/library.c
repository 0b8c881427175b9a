/* A library with a region, which may call back. */
void multiply(void (*each)(void));

void multiply(void (*each)(void))
{
#pragma omp parallel num_threads(2)
    each();
}
