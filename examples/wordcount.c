/* Counts the words of some made-up books on two threads, while the main thread archives them.
 *
 * It has two faults for a profiler to find. `same_word` is quick, but `is_stop_word` calls it for
 * every entry of a list. `find_repeats` is called once a book, but searches by brute force. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for pthread_setname_np */
#endif

#include <ctype.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    COUNTERS = 2,
    BOOKS = 12,
    BOOK_SIZE = 160000,
    LINE_SIZE = 72,
    WORD_SIZE = 16,
    VOCABULARY_SIZE = 12000,
    STOP_WORDS = 100,
    TABLE_SIZE = 16384,
    REPEAT_WINDOW = 160,
};

struct entry {
    char word[WORD_SIZE];
    unsigned count;
};

struct book {
    char text[BOOK_SIZE + LINE_SIZE + WORD_SIZE];
    size_t size;
};

struct counter {
    pthread_t thread;
    int number;
    struct entry table[TABLE_SIZE];
    struct entry ranking[TABLE_SIZE];
    struct entry scratch[TABLE_SIZE];
};

static char vocabulary[VOCABULARY_SIZE][WORD_SIZE]; /* the first are the stop words */
static struct book books[BOOKS];
static struct counter counters[COUNTERS];

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static void invent_word(char *word, uint64_t *state)
{
    for (uint32_t syllables = 2 + next_random(state) % 4; syllables > 0; syllables--) {
        *word++ = "bdfgklmnprstvz"[next_random(state) % 14];
        *word++ = "aeiou"[next_random(state) % 5];
    }
}

static const char *pick_word(uint64_t *state)
{
    uint32_t limit = 1 + next_random(state) % VOCABULARY_SIZE;
    return vocabulary[next_random(state) % limit];
}

static void write_line(struct book *book, uint64_t *state)
{
    size_t start = book->size;
    while (book->size - start < LINE_SIZE)
        book->size += (size_t)snprintf(book->text + book->size, WORD_SIZE, "%.12s ", pick_word(state));
    book->text[start] = (char)toupper(book->text[start]);
    book->text[book->size - 1] = '\n';
}

static void write_book(struct book *book, uint64_t *state)
{
    while (book->size < BOOK_SIZE)
        write_line(book, state);
}

static void write_library(void)
{
    uint64_t state = 1;
    for (int i = 0; i < VOCABULARY_SIZE; i++)
        invent_word(vocabulary[i], &state);
    for (int i = 0; i < BOOKS; i++)
        write_book(&books[i], &state);
}

static bool same_word(const char *left, const char *right)
{
    return strlen(left) == strlen(right) && strcasecmp(left, right) == 0;
}

static bool is_stop_word(const char *word)
{
    for (int i = 0; i < STOP_WORDS; i++) {
        if (same_word(word, vocabulary[i]))
            return true;
    }
    return false;
}

static uint32_t hash_word(const char *word)
{
    uint32_t hash = 0;
    for (; *word; word++)
        hash = (hash + (uint32_t)tolower(*word)) * 2654435761U;
    return hash >> 16;
}

static struct entry *find_entry(struct entry *table, const char *word)
{
    uint32_t slot = hash_word(word) % TABLE_SIZE;
    while (table[slot].count > 0 && !same_word(table[slot].word, word))
        slot = (slot + 1) % TABLE_SIZE;
    return &table[slot];
}

static void tally_word(struct entry *table, const char *word)
{
    struct entry *entry = find_entry(table, word);
    if (entry->count++ == 0)
        memcpy(entry->word, word, WORD_SIZE);
}

static const char *read_word(const char *text, char *word)
{
    memset(word, 0, WORD_SIZE);
    while (isalpha(*text))
        *word++ = *text++;
    return text + 1;
}

static const char *count_line(struct entry *table, const char *text)
{
    do {
        char word[WORD_SIZE];
        text = read_word(text, word);
        if (!is_stop_word(word))
            tally_word(table, word);
    } while (text[-1] != '\n');
    return text;
}

static void count_book(struct entry *table, const struct book *book)
{
    for (const char *text = book->text; *text;)
        text = count_line(table, text);
}

static void merge_runs(const struct entry *from, struct entry *to, size_t run)
{
    const struct entry *left = from;
    const struct entry *right = from + run;
    for (size_t i = 0; i < 2 * run; i++) {
        bool take_left = right == from + 2 * run || (left < from + run && left->count >= right->count);
        to[i] = take_left ? *left++ : *right++;
    }
}

static void rank_words(struct counter *counter)
{
    memcpy(counter->ranking, counter->table, sizeof counter->ranking);
    for (size_t run = 1; run < TABLE_SIZE; run *= 2) {
        for (size_t start = 0; start < TABLE_SIZE; start += 2 * run)
            merge_runs(counter->ranking + start, counter->scratch + start, run);
        memcpy(counter->ranking, counter->scratch, sizeof counter->ranking);
    }
}

static void *count_shelf(void *argument)
{
    struct counter *counter = argument;
    char name[16];
    snprintf(name, sizeof name, "counter-%d", counter->number % 100);
    pthread_setname_np(pthread_self(), name);

    for (int i = counter->number; i < BOOKS; i += COUNTERS) {
        count_book(counter->table, &books[i]);
        rank_words(counter);
    }
    return NULL;
}

/* How many bytes of the book repeat a passage shortly before them. */
static size_t find_repeats(const struct book *book)
{
    size_t repeated = 0;
    for (size_t at = REPEAT_WINDOW; at < book->size; at++) {
        size_t longest = 0;
        for (size_t from = at - REPEAT_WINDOW; from < at; from++) {
            size_t length = 0;
            while (book->text[at + length] && book->text[from + length] == book->text[at + length])
                length++;
            longest = length > longest ? length : longest;
        }
        if (longest > 3) {
            repeated += longest;
            at += longest - 1;
        }
    }
    return repeated;
}

static uint32_t checksum(const struct book *book)
{
    uint32_t sum = UINT32_MAX;
    for (size_t at = 0; at < book->size; at++) {
        sum ^= (unsigned char)book->text[at];
        for (int bit = 0; bit < 8; bit++)
            sum = (sum >> 1) ^ (sum & 1 ? 0xedb88320U : 0);
    }
    return ~sum;
}

static void archive_book(int number)
{
    const struct book *book = &books[number];
    printf("book %2d: checksum %08x, %zu of %zu bytes repeat\n", number, checksum(book), find_repeats(book),
           book->size);
}

static void wait_for_counter(struct counter *counter)
{
    pthread_join(counter->thread, NULL);
    printf("counter %d: \"%s\" is the commonest word, seen %u times\n", counter->number,
           counter->ranking[0].word, counter->ranking[0].count);
}

int main(void)
{
    write_library();
    for (int i = 0; i < COUNTERS; i++) {
        counters[i].number = i;
        int failure = pthread_create(&counters[i].thread, NULL, count_shelf, &counters[i]);
        if (failure) {
            fprintf(stderr, "wordcount: cannot start a thread: %s\n", strerror(failure));
            return 1;
        }
    }
    for (int i = 0; i < BOOKS; i++)
        archive_book(i);
    for (int i = 0; i < COUNTERS; i++)
        wait_for_counter(&counters[i]);
    return 0;
}
