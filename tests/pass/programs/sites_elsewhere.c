#include "sites.h"

volatile unsigned long sink, divisor = 3;

void elsewhere(int rounds)
{
    SPIN(rounds);
}
