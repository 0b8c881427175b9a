#include "post/write/html/html.h"

#include "post/support/text.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* The files of post/viewer/html, which the build embeds. */
extern const unsigned char html_style[], html_body[], html_script[];

void write_page_with(FILE *out, const char *style, const char *script, const char *data, bool served)
{
    /* Equal profiles give equal files, and yet no name in the data can be chosen to hold the nonce. */
    XXH128_hash_t hash = XXH3_128bits(data, strlen(data));
    SCOPED_FREE char *nonce = allocate_text("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\"%s>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "script-src 'nonce-%s'; style-src 'nonce-%s'; img-src data:; base-uri 'none'; "
            "form-action 'none'%s\">\n",
            served ? " data-served" : "", nonce, nonce, served ? "; connect-src 'self'" : "");
    fprintf(out, "<style nonce=\"%s\">\n%s</style>\n%s", nonce, style, (const char *)html_body);
    fputs("<script id=\"data\" type=\"application/json\">", out);
    fputs(data, out);
    fprintf(out, "</script>\n<script type=\"module\" nonce=\"%s\">\n%s</script>\n</html>\n", nonce, script);
}

void write_html_page(FILE *out, const char *data, bool served)
{
    write_page_with(out, (const char *)html_style, (const char *)html_script, data, served);
}

bool write_html(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    write_html_data(buffer.stream, view, options);
    SCOPED_FREE char *data = text_buffer_close(&buffer);
    write_html_page(out, data, false);
    return true;
}
