// A million awaits of a task that ends at once. Each hands over to the other coroutine by a tail call.
#include <coroutine>

namespace
{

struct Task {
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct GoBack : std::suspend_always {
        static std::coroutine_handle<> await_suspend(Handle ending) noexcept
        {
            return ending.promise().waiting;
        }
    };

    struct promise_type {
        std::coroutine_handle<> waiting = std::noop_coroutine();

        Task get_return_object()
        {
            return {Handle::from_promise(*this)};
        }
        static std::suspend_always initial_suspend()
        {
            return {};
        }
        static GoBack final_suspend() noexcept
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

    Handle handle;

    ~Task()
    {
        handle.destroy();
    }
    static bool await_ready()
    {
        return false;
    }
    Handle await_suspend(std::coroutine_handle<> waiting) const
    {
        handle.promise().waiting = waiting;
        return handle;
    }
    void await_resume()
    {
    }
};

} // namespace

static long rounds;

static void work()
{
    rounds++;
}

static Task child()
{
    work();
    co_return;
}

static Task parent()
{
    while (rounds < 1000000)
        co_await child();
}

int main()
{
    Task task = parent();
    task.handle.resume();
    return task.handle.done() ? 0 : 1;
}
