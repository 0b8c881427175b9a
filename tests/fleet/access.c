/* Credentials, TLS and the command line. */
#include "tests/fleet/relay.h"
#include "tests/fleet/traces.h"

#include <stdlib.h>

#define SECRET "s3cret: &p=+41"
#define AS_ADMIN "INFLUX_USERNAME=admin INFLUX_PASSWORD='" SECRET "' "

static void save_trace(void)
{
    save_made_up("trace.bin", (struct made_up){1, 1, RUN_EXITED, {{"main", 1, 1}}});
}

static void assert_refused_quietly(const char *command, const char *words)
{
    assert_lacks(assert_refused(command, words), "s3cret");
}

START_TEST(credentials_come_from_the_environment_or_a_file)
{
    save_trace();
    server_start("");
    server_query("CREATE USER admin WITH PASSWORD '" SECRET "' WITH ALL PRIVILEGES; CREATE DATABASE test; "
                 "CREATE USER reader WITH PASSWORD 's3cret'; GRANT READ ON test TO reader");
    server_kill();
    server_start("HTTP_SETTINGS=auth-enabled=true");
    assert_refused(PUSH "trace.bin --every 1s", "Set INFLUX_USERNAME");
    assert_refused_quietly("INFLUX_USERNAME=admin INFLUX_PASSWORD=s3cret2 " PUSH "trace.bin", "HTTP 401");
    write_file("reader", "# for pulls\r\nexport INFLUX_USERNAME=reader\r\nINFLUX_PASSWORD = \"s3cret\"\r\n");
    assert_refused_quietly(PUSH "trace.bin --credentials reader", "pushing ALL");
    assert_lacks(run(AS_ADMIN PUSH "trace.bin 2>&1"), "s3cret");
    assert_pull_equals("--credentials reader", "trace.bin");
    assert_lacks(run("tr -d '\\0' <pulled.bin"), "s3cret");
    write_file("bare", "reader:s3cret\n");
    assert_refused_quietly(PULL "-o pulled.bin --credentials bare", "bare:1: this line is not NAME=VALUE");
}

/* InfluxDB 1.6 knows no tokens, so the relay stands where a gateway would. */
START_TEST(a_token_goes_with_every_request_and_nowhere_else)
{
    static const char *const commands[] = {
        "export " AS_ADMIN "INFLUX_TOKEN=s3cret-token==; " RELAYED_PUSH "trace.bin",
        "export INFLUX_TOKEN=other; " RELAYED_PULL "-o pulled.bin --credentials token",
    };
    save_trace();
    write_file("token", "INFLUX_TOKEN='s3cret-token=='\n");
    server_start("");
    relay_open();
    for (int i = 0; i < LENGTH(commands); i++) {
        pid_t client = spawn("%s 2>said", commands[i]);
        for (struct request request; relay_take(&request, client);) {
            assert_contains(request.headers, "Authorization: Token s3cret-token==\r\n");
            assert_lacks(request.headers, "Basic");
            assert_lacks(text("%s %s", request.target, request.body), "s3cret");
            relay_answer(&request, relay_forward(&request));
        }
        ck_assert_int_eq(wait_for(client), 0);
        assert_lacks(read_file("said"), "s3cret");
    }
    ck_assert_str_eq(run("iflame-report pulled.bin --folded --weight calls"), "main 1\n");

    pid_t refused = spawn("%s 2>said", commands[0]);
    for (struct request request; relay_take(&request, refused);)
        relay_answer(&request, "HTTP/1.0 401 No\r\n\r\n{\"error\": \"s3cret-token== has expired\"}");
    ck_assert_int_eq(wait_for(refused), 2);
    assert_contains(read_file("said"), "************** has expired");
    assert_refused_quietly("INFLUX_TOKEN='s3cret\nX-Other: 1' " PUSH "trace.bin", "holds a line break");
}

START_TEST(tls_is_verified)
{
    save_trace();
    run("for name in own other; do openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
        "-days 2 -subj /CN=$name -addext subjectAltName=IP:127.0.0.1 -keyout $name.key -out $name.pem; done");
    server_start("HTTP_SETTINGS='https-enabled=true\nhttps-certificate=\"../own.pem\"\n"
                 "https-private-key=\"../own.key\"'");
    assert_refused(PUSH "trace.bin", "--ca-file");
    assert_refused(PUSH "trace.bin --ca-file other.pem", "certificate");
    assert_refused(PUSH "trace.bin --ca-file missing.pem", "missing.pem");
    assert_refused(text(PUSH "trace.bin --ca-file own.pem --url https://localhost:%u", server_port),
                   "localhost'");
    run(PUSH "trace.bin --ca-file own.pem");
    assert_pull_equals("--ca-file own.pem", "trace.bin");
}

/* Gives every request the same reply, and returns how many there were. */
static int answer_all(const char *reply)
{
    pid_t pusher = spawn("export " AS_ADMIN "; " RELAYED_PUSH "trace.bin --retry-for 0 2>said");
    int count = 0;
    for (struct request request; relay_take(&request, pusher); count++)
        relay_answer(&request, reply);
    ck_assert_int_eq(wait_for(pusher), 2);
    return count;
}

START_TEST(what_is_no_influxdb_gets_nothing_more)
{
    save_trace();
    relay_open();
    ck_assert_int_eq(answer_all(text("HTTP/1.0 307 Moved\r\nLocation: %s/there\r\n\r\n", getenv("RELAY"))),
                     1);
    assert_contains(read_file("said"), "Redirects are not followed");
    answer_all("HTTP/1.0 200 OK\r\n\r\n<html>\n");
    assert_contains(read_file("said"), "not InfluxDB's");
    answer_all("HTTP/1.0 403 No\r\n\r\n{\"error\": \"\\u001b[2J" SECRET " is wrong\"}");
    assert_contains(read_file("said"), "\\x1b[2J************** is wrong");
}

START_TEST(mistakes_are_explained_without_secrets)
{
    static const char *const cases[][2] = {
        {"push t --db d", "There is no default"},
        {"push t --db d --url $(echo $RELAY | sed 's|//|//me:s3cret@|')", "cannot hold a user"},
        {"push t --db d --url=\"$RELAY/?u=me&p=s3cret\"", "cannot hold a user"},
        {"push t --db d --url me:s3cret@${RELAY#*//}", "cannot hold a user"},
        {"push t --db d --url file:///dev/null", "not an http or https URL"},
        {"push t --password=s3cret", "'--password' is not an option"},
        {"push t -ps3cret", "'-p' is not an option"},
        {"push t --url $RELAY", "--db NAME"},
        {"push --url $RELAY --db d", "nothing to push"},
        {"push t --tag x", "KEY=VALUE"},
        {"push t --every 10", "a number and its unit"},
        {"push t --where a=b", "push does not take --where"},
        {"pull --url $RELAY --db d", "-o FILE"},
        {"pull --url $RELAY --db d -o f --from 1h --to 2h", "is not before"},
        {"pull --from yesterday", "--from cannot be 'yesterday'"},
        {"shove", "no command 'shove'"},
    };
    relay_open();
    for (int i = 0; i < LENGTH(cases); i++)
        assert_refused_quietly(text("iflame-fleet %s", cases[i][0]), cases[i][1]);
}

START_TEST(every_option_is_documented)
{
    run("cd \"$SOURCE_ROOT\"/docs && options=$(iflame-fleet --help | grep -o -e '--[a-z-]*') && "
        "for option in $options; do grep -q -e $option man/iflame-fleet.1.scd "
        "|| "
        "{ echo $option; exit 1; }; done");
}

START_TEST(only_iflame_fleet_links_libcurl)
{
    assert_contains(run("readelf -d \"$BUILD_ROOT\"/post/iflame-fleet"), "libcurl");
    assert_lacks(run("readelf -d \"$BUILD_ROOT\"/post/iflame-report"), "libcurl");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, server_teardown);
    tcase_add_test(tests, credentials_come_from_the_environment_or_a_file);
    tcase_add_test(tests, a_token_goes_with_every_request_and_nowhere_else);
    tcase_add_test(tests, tls_is_verified);
    tcase_add_test(tests, what_is_no_influxdb_gets_nothing_more);
    tcase_add_test(tests, mistakes_are_explained_without_secrets);
    tcase_add_test(tests, every_option_is_documented);
    tcase_add_test(tests, only_iflame_fleet_links_libcurl);
}
