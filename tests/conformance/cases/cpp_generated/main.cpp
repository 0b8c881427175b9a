// Code that the compiler generates: deleting destructors, thunks, virtual bases and
// static initializers. Which of these become frames depends on the compiler.
#include <stdio.h>

static int sum;
static int note(int x)
{
    return sum += x;
}

struct Root {
    Root()
    {
        note(1);
    }
};
struct Left : virtual Root {
    virtual ~Left()
    {
    }
};
struct Right {
    virtual ~Right()
    {
    }
    virtual void poke() = 0;
};
struct Both : Left, Right {
    ~Both() override
    {
        note(10);
    }
    void poke() override
    {
        note(100);
    }
};

int initial = note(1000);

int main()
{
    Right *volatile p = new Both;
    p->poke();
    delete p;
    printf("sum %d\n", sum);
}
