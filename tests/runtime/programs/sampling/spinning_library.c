/* Spends its time in a local function, whose name the build gives as NAME, after an exported one. */
#define QUOTE(name) #name
#define TEXT_OF(name) QUOTE(name)

/* A build ID does not cover the names of local functions. */
const char identity[] = TEXT_OF(NAME);

void before(void);
void spin(long turns);

void before(void)
{
}

__attribute__((noinline)) static void NAME(long turns)
{
    for (volatile long i = 0; i < turns; i++)
        continue;
}

void spin(long turns)
{
    NAME(turns);
}
