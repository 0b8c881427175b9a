// What the programs of test_cleanups.c are made of.
#ifndef IFLAME_TESTS_PASS_GUARDS_H
#define IFLAME_TESTS_PASS_GUARDS_H

#include <coroutine>

#define APART __attribute__((noinline)) inline
#define INLINED __attribute__((always_inline)) inline
#define UNCOUNTED __attribute__((no_instrument_function))

inline unsigned random_state = 1, releases;

UNCOUNTED APART bool chance(unsigned one_in) noexcept
{
    random_state = random_state * 1103515245 + 12345;
    return (random_state >> 16) % one_in == 0;
}

APART void release() noexcept
{
    releases++;
}

[[noreturn]] APART void fail()
{
    throw 1;
}

APART void may_fail()
{
    if (chance(5))
        throw 2L;
}

struct Guard {
    ~Guard()
    {
        release();
    }
};

struct UncountedGuard {
    UNCOUNTED ~UncountedGuard()
    {
        release();
    }
};

struct CatchingGuard {
    ~CatchingGuard()
    {
        try {
            may_fail();
        } catch (...) {
            release();
        }
    }
};

struct Task {
    struct promise_type {
        UNCOUNTED Task get_return_object()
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
        static void unhandled_exception()
        {
            release();
        }
    };

    std::coroutine_handle<> handle;

    ~Task()
    {
        handle.destroy();
    }

    // It may leave the coroutine suspended, with objects still to destroy.
    void drive() const
    {
        while (!handle.done() && !chance(6))
            handle.resume();
    }
};

#endif
