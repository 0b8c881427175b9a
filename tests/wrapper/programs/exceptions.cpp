// Exceptions that leave inlined functions, and that pass through and end in the standard library.
#include <algorithm>
#include <future>
#include <map>
#include <string>
#include <vector>

#define INLINED inline __attribute__((always_inline))

static volatile int sink;

static void note()
{
    sink = sink + 1;
}

struct Guard {
    ~Guard()
    {
        note();
    }
};

static INLINED void thrower()
{
    throw 1;
}

static INLINED void guarded()
{
    Guard guard;
    thrower();
}

struct Less {
    INLINED bool operator()(int, int) const
    {
        thrower();
        return false;
    }
};

struct Task {
    INLINED void operator()() const
    {
        thrower();
    }
};

static void catcher()
{
    try {
        guarded();
    } catch (int) {
        note();
    }
}

static void sorter()
{
    std::vector<int> numbers{2, 1};
    try {
        std::sort(numbers.begin(), numbers.end(), Less());
    } catch (int) {
        note();
    }
}

static void deferrer()
{
    std::packaged_task<void()> task{Task()};
    task();
    note();
}

int main()
{
    std::map<std::string, std::string> words;
    words["key"] += std::to_string(sink) + " is long enough to need the heap";
    catcher();
    catcher();
    sorter();
    deferrer();
    return words.size() != 1;
}
