// The standard library's locks, and one that a plain library takes.
#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <unistd.h>

extern "C" void library_take(), library_release();

namespace shop
{
std::shared_mutex prices;
}

static std::atomic<bool> has_begun;

template <typename Routine> static std::thread start_waiter(Routine routine)
{
    has_begun = false;
    std::thread waiter([=] {
        has_begun = true;
        routine();
    });
    while (!has_begun)
        usleep(1000);
    usleep(200000);
    return waiter;
}

static void enqueue(std::mutex &queue)
{
    std::lock_guard<std::mutex> guard(queue);
}

static void look_up()
{
    std::shared_lock<std::shared_mutex> guard(shop::prices);
}

static std::thread drain(std::mutex &queue)
{
    std::lock_guard<std::mutex> guard(queue);
    return start_waiter([&] { enqueue(queue); });
}

static std::thread reprice()
{
    std::unique_lock<std::shared_mutex> guard(shop::prices);
    return start_waiter(look_up);
}

static std::thread use_library()
{
    library_take();
    std::thread waiter = start_waiter([] {
        library_take();
        library_release();
    });
    library_release();
    return waiter;
}

int main()
{
    auto queue = std::make_unique<std::mutex>();
    drain(*queue).join();
    reprice().join();
    use_library().join();
}
