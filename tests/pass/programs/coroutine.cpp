// A coroutine that is resumed three times, and catches what an inlined call throws.
#include <coroutine>

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        static std::suspend_always initial_suspend()
        {
            return {};
        }
        static std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };

    std::coroutine_handle<> handle;
};

__attribute__((always_inline)) inline void step(int round)
{
    if (round == 1)
        throw round;
}

void recover()
{
}

Task body()
{
    for (int round = 0; round < 2; round++) {
        try {
            step(round);
        } catch (int) {
            recover();
        }
        co_await std::suspend_always();
    }
}

int main()
{
    Task task = body();
    while (!task.handle.done())
        task.handle.resume();
    task.handle.destroy();
}
