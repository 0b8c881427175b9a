/* Each of 16 handlers ends in a tail call of a random one. */
typedef int handler(unsigned long long state, long left);
extern handler *const handlers[];

/* clang-format off */
#define EACH(apply) \
    apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) \
    apply(8) apply(9) apply(10) apply(11) apply(12) apply(13) apply(14) apply(15)
/* clang-format on */

#define DEFINE(number)                                                                                       \
    static int handle_##number(unsigned long long state, long left)                                          \
    {                                                                                                        \
        state = state * 6364136223846793005U + 2ULL * (number) + 1;                                          \
        return left > 1 ? handlers[state >> 60](state, left - 1) : 0;                                        \
    }
#define NAME(number) handle_##number,

EACH(DEFINE)
handler *const handlers[] = {EACH(NAME)};

int main(void)
{
    return handle_0(1, 200000);
}
