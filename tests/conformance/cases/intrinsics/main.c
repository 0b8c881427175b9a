/* x86 intrinsics are inline functions in compiler headers, which some compilers
   instrument. Vector values must also survive the hooks. */
#include <immintrin.h>
#include <stdio.h>

static __attribute__((noinline)) __m128i bump(__m128i v)
{
    return _mm_slli_epi32(_mm_add_epi32(v, _mm_set1_epi32(1)), 1);
}

int main(void)
{
    __m128i v = _mm_setzero_si128();
    for (int i = 0; i < 4; i++)
        v = bump(v);
    printf("sum %d\n", _mm_cvtsi128_si32(v));
    return 0;
}
