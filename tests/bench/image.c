/* Encodes and decodes pictures as PNG and JPEG with stb: image [ROUNDS]. Prints a checksum. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { SIDE = 320, CHANNELS = 3, PICTURE_BYTES = SIDE * SIDE * CHANNELS, JPEG_QUALITY = 85 };

static unsigned char picture[PICTURE_BYTES], encoded[2 * PICTURE_BYTES];
static int encoded_size;

/* Rings and gradients, with a little noise. */
static void paint(unsigned seed)
{
    for (int i = 0; i < PICTURE_BYTES; i++) {
        int x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE;
        seed = seed * 1664525 + 1013904223;
        picture[i] = (unsigned char)((x * x + y * y) / (200 + 150 * (i % CHANNELS)) + (seed >> 30));
    }
}

static void append(void *context, void *bytes, int size)
{
    (void)context;
    memcpy(encoded + encoded_size, bytes, (size_t)size);
    encoded_size += size;
}

static long decode(void)
{
    int width, height, channels;
    unsigned char *pixels =
        stbi_load_from_memory(encoded, encoded_size, &width, &height, &channels, CHANNELS);
    if (!pixels)
        abort();
    long sum = encoded_size + pixels[PICTURE_BYTES / 2];
    stbi_image_free(pixels);
    encoded_size = 0;
    return sum;
}

int main(int argc, char **argv)
{
    long sum = 0;
    for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
        paint((unsigned)round);
        stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, SIDE * CHANNELS);
        sum += decode();
        stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, JPEG_QUALITY);
        sum += decode();
    }
    printf("%ld\n", sum);
    return 0;
}
