/* A library to build without hooks or frame pointers. FRAME_BYTES changes its rules but not its layout. */
#ifndef FRAME_BYTES
#define FRAME_BYTES 200
#endif

__attribute__((noinline)) long library_inner(long (*callback)(long), long count)
{
    volatile char frame[FRAME_BYTES];
    frame[0] = 1;
    for (long i = 0; i < count; i++)
        frame[0]++;
    return callback(count) + frame[0];
}

__attribute__((noinline)) long library_middle(long (*callback)(long), long count)
{
    return library_inner(callback, count) + 1;
}

long library_outer(long (*callback)(long), long count)
{
    return library_middle(callback, count) + 1;
}
