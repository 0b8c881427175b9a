// The holder releases its mutex within the C++ library, where it waits for a condition.
#include <condition_variable>
#include <mutex>
#include <thread>

static std::mutex mutex;
static std::condition_variable condition;

[[gnu::noinline]] static void glance()
{
    const std::lock_guard guard(mutex);
}

[[gnu::noinline]] static void linger()
{
    bool is_done = false;
    std::unique_lock guard(mutex);
    std::thread waiter([&] {
        const std::lock_guard inner(mutex);
        is_done = true;
        condition.notify_one();
    });
    while (__atomic_load_n(&mutex.native_handle()->__data.__lock, __ATOMIC_RELAXED) != 2) // it has a waiter
        std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    condition.wait(guard, [&] { return is_done; });
    guard.unlock();
    waiter.join();
}

int main()
{
    linger();
    glance();
    linger();
}
