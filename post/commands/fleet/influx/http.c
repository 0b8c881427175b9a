#include "post/commands/fleet/influx/http.h"

#include "post/commands/fleet/support/console.h"
#include "post/commands/fleet/support/times.h"
#include "post/support/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum { CONNECT_SECONDS = 10, WRITE_SILENCE_SECONDS = 60, QUERY_SILENCE_SECONDS = 600, STOPPING_SECONDS = 30 };

struct http {
    CURL *curl;
    char *url; /* without a last slash */
    struct curl_slist *write_headers, *query_headers;
    char failure[CURL_ERROR_SIZE];
    const struct http_request *request;
    struct http_response *response;
    size_t text_length;
    int64_t start_ns;
};

static bool is_loopback(CURLU *url)
{
    char *host;
    if (curl_url_get(url, CURLUPART_HOST, &host, 0) != CURLUE_OK)
        return false;
    struct in_addr address;
    bool is = strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
              (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
    curl_free(host);
    return is;
}

static bool has_scheme(const char *url, const char *scheme)
{
    return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

static bool check_url(const char *text, bool *is_local, struct error *error)
{
    CURLU *url = curl_url();
    bool is_valid = url && (has_scheme(text, "http://") || has_scheme(text, "https://")) &&
                    curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    const char *query = strpbrk(text, "?#");
    bool has_more = strchr(text, '@') || (is_valid && query && query[1]);
    *is_local = is_valid && is_loopback(url);
    curl_url_cleanup(url);
    if (has_more)
        return fail(error, CREDENTIALS_REMEDY,
                    "--url cannot hold a user, a password or a query, since others can see a command line");
    return is_valid || fail(error, "Write it like https://HOST:8086.", "--url is not an http or https URL");
}

static size_t receive(char *bytes, size_t one, size_t size, void *context)
{
    (void)one;
    struct http *http = context;
    long status = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
    if (http->request->reply && status == 200)
        return reply_feed(http->request->reply, bytes, size) ? size : 0;
    size_t room = sizeof(http->response->text) - 1 - http->text_length;
    size_t kept = size < room ? size : room;
    memcpy(http->response->text + http->text_length, bytes, kept);
    http->text_length += kept;
    return kept;
}

static int gives_up(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    const struct http *http = context;
    return stop_is_requested() && monotonic_ns() - http->start_ns > STOPPING_SECONDS * NS_PER_SECOND;
}

static struct curl_slist *make_headers(const char *type, const char *token)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    headers = curl_slist_append(headers, "Accept: application/json");
    headers = curl_slist_append(headers, arena_print(&arena, "Content-Type: %s", type));
    if (token)
        headers = curl_slist_append(headers, arena_print(&arena, "Authorization: Token %s", token));
    return headers;
}

static void configure(struct http *http, const struct http_settings *settings)
{
    CURL *curl = http->curl;
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "iflame-fleet/" IFLAME_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->failure);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, http);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, gives_up);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, http);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    if (settings->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    const struct credentials *credentials = &settings->credentials;
    if (credentials->user && !credentials->token) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, credentials->user);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, or_empty(credentials->password));
    }
    http->write_headers = make_headers("text/plain; charset=utf-8", credentials->token);
    http->query_headers = make_headers("application/x-www-form-urlencoded", credentials->token);
}

struct http *http_create(const struct http_settings *settings, struct error *error)
{
    bool is_local;
    if (!check_url(settings->url, &is_local, error))
        return NULL;
    struct http *http = allocate(1, sizeof(*http));
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(http->curl = curl_easy_init()))
        out_of_memory();
    http->url = allocate_text("%s", settings->url);
    for (size_t length = strlen(http->url); http->url[length - 1] == '/';)
        http->url[--length] = '\0';
    configure(http, settings);
    /* A proxy's loopback is another machine's. */
    if (is_local)
        curl_easy_setopt(http->curl, CURLOPT_PROXY, "");
    else if (has_scheme(http->url, "http:") && (settings->credentials.user || settings->credentials.token))
        say("warning: the credentials travel unencrypted, since the URL is not https");
    return http;
}

void http_destroy(struct http *http)
{
    curl_easy_cleanup(http->curl);
    curl_slist_free_all(http->write_headers);
    curl_slist_free_all(http->query_headers);
    curl_global_cleanup();
    free(http->url);
    free(http);
}

void http_post(struct http *http, const struct http_request *request, struct http_response *response)
{
    *response = (struct http_response){0};
    http->request = request;
    http->response = response;
    http->text_length = 0;
    http->start_ns = monotonic_ns();
    CURL *curl = http->curl;
    SCOPED_FREE char *url = allocate_text("%s%s", http->url, request->target);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, request->reply ? http->query_headers : http->write_headers);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     (long)(request->reply ? QUERY_SILENCE_SECONDS : WRITE_SILENCE_SECONDS));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
    /* A write error is receive() having heard enough. */
    if (code == CURLE_OK || code == CURLE_WRITE_ERROR)
        return;
    bool is_untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    response->outcome = is_untrusted ? HTTP_UNTRUSTED : HTTP_BROKEN;
    const char *why = *http->failure ? http->failure : curl_easy_strerror(code);
    snprintf(response->text, sizeof(response->text), "%s",
             code == CURLE_ABORTED_BY_CALLBACK ? "no answer came in the time left to stop" : why);
}

const char *url_escape(struct arena *arena, const char *text)
{
    char *escaped = curl_escape(text, 0);
    if (!escaped)
        out_of_memory();
    const char *copy = arena_copy(arena, escaped);
    curl_free(escaped);
    return copy;
}
