// A C++20 coroutine is started in one function and resumed from another. Its frames
// depend on the compiler, but "work" runs 3 times and "after" belongs to "drive".
#include <coroutine>
#include <stdio.h>

static int sum;

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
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
    std::coroutine_handle<promise_type> handle;
};

static void work(int x)
{
    sum += x;
}
static void after()
{
    sum += 100;
}

static Task steps()
{
    work(1);
    co_await std::suspend_always{};
    work(2);
    co_await std::suspend_always{};
    work(4);
}

static void drive(Task &t)
{
    t.handle.resume();
    after();
}

int main()
{
    Task t = steps();
    drive(t);
    drive(t);
    t.handle.destroy();
    printf("sum %d\n", sum);
}
