/* Counts the words of some made-up books, shelf by shelf. Each shelf gets a thread to
 * count it, while the main thread archives it.
 *
 * It has two faults for a profiler to find. `edit_distance` is quick, but `is_stop_word` calls it for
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
    SHELVES = 3,
    BOOKS = 12,
    BOOK_SIZE = 300000,
    LINE_SIZE = 72,
    WORD_SIZE = 16,
    VOCABULARY_SIZE = 12000,
    STOP_WORDS = 12,
    TABLE_SIZE = 16384,
    REPEAT_WINDOW = 64,
    SHORT_RUN = 2048,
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
static struct counter counters[SHELVES];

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

static int edit_distance(const char *left, const char *right)
{
    int costs[WORD_SIZE];
    int length = (int)strlen(right);
    for (int j = 0; j <= length; j++)
        costs[j] = j;
    for (; *left; left++) {
        int diagonal = costs[0]++;
        for (int j = 1; j <= length; j++) {
            int skip = 1 + (costs[j] < costs[j - 1] ? costs[j] : costs[j - 1]);
            int change = diagonal + (*left != right[j - 1]);
            diagonal = costs[j];
            costs[j] = skip < change ? skip : change;
        }
    }
    return costs[length];
}

/* Allows for one slip of the pen. */
static bool is_stop_word(const char *word)
{
    for (int i = 0; i < STOP_WORDS; i++) {
        if (edit_distance(word, vocabulary[i]) <= 1)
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
    while (table[slot].count > 0 && strcasecmp(table[slot].word, word) != 0)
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

#define RANKS_BEFORE(a, b) ((a).count != (b).count ? (a).count > (b).count : strcmp((a).word, (b).word) < 0)

static void insertion_sort(struct entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct entry entry = entries[i];
        size_t at = i;
        for (; at > 0 && RANKS_BEFORE(entry, entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static void merge(struct entry *entries, size_t middle, size_t count, struct entry *scratch)
{
    memcpy(scratch, entries, middle * sizeof *entries);
    for (size_t left = 0, right = middle, to = 0; left < middle; to++) {
        bool take_right = right < count && RANKS_BEFORE(entries[right], scratch[left]);
        entries[to] = take_right ? entries[right++] : scratch[left++];
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void merge_sort(struct entry *entries, size_t count, struct entry *scratch)
{
    if (count <= SHORT_RUN) {
        insertion_sort(entries, count);
        return;
    }
    merge_sort(entries, count / 2, scratch);
    merge_sort(entries + count / 2, count - count / 2, scratch);
    merge(entries, count / 2, count, scratch);
}

static void rank_words(struct counter *counter)
{
    memcpy(counter->ranking, counter->table, sizeof counter->ranking);
    merge_sort(counter->ranking, TABLE_SIZE, counter->scratch);
}

static void *count_shelf(void *argument)
{
    struct counter *counter = argument;
    char name[16];
    snprintf(name, sizeof name, "counter-%d", counter->number % 100);
    pthread_setname_np(pthread_self(), name);

    for (int i = counter->number; i < BOOKS; i += SHELVES) {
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
    for (int i = 0; i < SHELVES; i++) {
        counters[i].number = i;
        int failure = pthread_create(&counters[i].thread, NULL, count_shelf, &counters[i]);
        if (failure) {
            fprintf(stderr, "wordcount: cannot start a thread: %s\n", strerror(failure));
            return 1;
        }
        for (int book = i; book < BOOKS; book += SHELVES)
            archive_book(book);
        wait_for_counter(&counters[i]);
    }
    return 0;
}
