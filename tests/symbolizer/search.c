/* Which files the symbolizer finds, and which it refuses. */
#include "tests/symbolizer/program.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#define SPLIT "objcopy --only-keep-debug prog lines && strip prog && "
#define LINK SPLIT "objcopy --add-gnu-debuglink=lines prog && "
#define BY_ID                                                                                                \
    "id=$(readelf -n prog | sed -n 's/.*Build ID: //p') && mkdir -p root/.build-id/${id%${id#??}} && "       \
    "by_id=root/.build-id/${id%${id#??}}/${id#??}.debug && "
#define OTHER_BUILD "gcc -g -O1 main.c left/util.c right/util.c -o "
#define DWZ "cp prog twin && dwz -m common.debug prog twin && "

static const struct placement {
    const char *build_id;
    const char *script;
    bool gives_lines;
} placements[] = {
    {"sha1", LINK "mkdir .debug && mv lines .debug", true},
    {"sha1", LINK "mkdir -p root$(pwd -P) && mv lines root$(pwd -P)", true},
    {"sha1", LINK "mkdir root && mv lines root", true},
    {"sha1", SPLIT BY_ID "mv lines $by_id", true},
    {"sha1", SPLIT "mv lines prog.debug", true},
    {"sha1", "mkdir root && cp prog root && strip prog", true},
    {"none", LINK ":", true},
    {"sha1", DWZ "mkdir root && mv common.debug root", true},

    {"sha1", LINK "rm lines", false},
    {"sha1", LINK "rm lines && mkfifo lines prog.debug", false},
    {"sha1", LINK OTHER_BUILD "lines", false},
    {"none", LINK OTHER_BUILD "lines", false},
    {"sha1", SPLIT BY_ID OTHER_BUILD "$by_id", false},
    {"sha1", DWZ "rm common.debug && mkfifo common.debug", false},
    {"sha1", DWZ OTHER_BUILD "common.debug", false},
};

START_TEST(uses_only_a_debug_file_that_matches)
{
    build_program(text("gcc -g -Wl,--build-id=%s", placements[_i].build_id));
    run("%s", placements[_i].script);
    struct symbolizer *symbolizer = open_module(identity_of("prog"), "nowhere::root");
    struct symbol function;
    bool found = symbolizer_function_at(symbolizer, address_of("main", 0), &function);
    ck_assert_pstr_eq(found ? function.file : NULL, placements[_i].gives_lines ? source("main.c") : NULL);
    symbolizer_close(symbolizer);
}
END_TEST

static const struct change {
    const char *build_id;
    const char *script;
    enum module_status status;
} changes[] = {
    {"sha1", "touch -d 2001-01-01 prog", MODULE_FOUND},
    {"sha1", "mkdir root && mv prog root && " OTHER_BUILD "prog", MODULE_FOUND},
    {"sha1", SPLIT BY_ID "mv lines $by_id && rm prog", MODULE_FOUND},
    {"sha1", OTHER_BUILD "prog", MODULE_CHANGED},
    {"none", ":", MODULE_FOUND},
    {"none", "touch -d 2001-01-01 prog", MODULE_CHANGED},
    {"none", "cp -p prog before && echo >>prog && touch -r before prog", MODULE_CHANGED},
    {"sha1", "rm prog", MODULE_MISSING},
    {"sha1", "rm prog && mkfifo prog", MODULE_UNREADABLE},
    {"sha1", "rm prog && mkdir prog", MODULE_UNREADABLE},
    {"sha1", "echo text >prog", MODULE_UNREADABLE},
};

START_TEST(uses_only_the_build_that_ran)
{
    build_program(text("gcc -g -Wl,--build-id=%s", changes[_i].build_id));
    struct module_identity module = identity_of("prog");
    run("%s", changes[_i].script);
    enum module_status status;
    struct symbolizer *symbolizer = symbolizer_open(&module, "root", &status);
    ck_assert_int_eq(status, changes[_i].status);
    ck_assert_int_eq(symbolizer != NULL, status == MODULE_FOUND);
    if (symbolizer)
        ck_assert_uint_eq(function_at(symbolizer, address_of("main", 0)).line, 17);
    symbolizer_close(symbolizer);
}
END_TEST

START_TEST(never_asks_a_debuginfod_server)
{
    int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof(address);
    ck_assert(bind(server, (struct sockaddr *)&address, size) == 0 && listen(server, 8) == 0 &&
              getsockname(server, (struct sockaddr *)&address, &size) == 0);
    build_program("gcc -s -Wl,--build-id");
    struct module_identity module = identity_of("prog");
    setenv("DEBUGINFOD_URLS", text("http://127.0.0.1:%d/", ntohs(address.sin_port)), 1);
    setenv("DEBUGINFOD_TIMEOUT", "1", 1);

    struct symbolizer *symbolizer = open_module(module, NULL);
    struct inline_frame frame;
    ck_assert_uint_eq(symbolizer_inline_chain(symbolizer, 0x1100, &frame, 1), 0);
    symbolizer_close(symbolizer);
    ck_assert_int_eq(accept(server, NULL, NULL), -1);
    close(server);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, uses_only_a_debug_file_that_matches, 0, LENGTH(placements));
    tcase_add_loop_test(tests, uses_only_the_build_that_ran, 0, LENGTH(changes));
    tcase_add_test(tests, never_asks_a_debuginfod_server);
}
