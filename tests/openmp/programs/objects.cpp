/* Objects that a task copies and destroys and exceptions that it catches, in a template. */
#include <atomic>

static std::atomic<int> alive, sum;

struct Parcel {
    int number;

    explicit Parcel(int given) : number(given)
    {
        alive++;
    }

    Parcel(const Parcel &other) : number(other.number)
    {
        alive++;
    }

    Parcel &operator=(const Parcel &) = delete;

    ~Parcel()
    {
        alive--;
    }
};

__attribute__((noinline)) static void deliver(int number)
{
    if (number % 2)
        throw number;
    sum += number;
}

template <int count> struct Depot {
    __attribute__((noinline)) static void dispatch()
    {
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < count; i++) {
            Parcel parcel(i);
#pragma omp task firstprivate(parcel)
            try {
                deliver(parcel.number);
            } catch (int) {
                sum++;
            }
        }
    }
};

int main()
{
    Depot<10>::dispatch();
    return alive == 0 && sum == 25 ? 0 : 1;
}
