/* The function table as comma-separated values, with the fields of the JSON. What is unknown is empty. */
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/data/record.h"
#include "post/write/writer.h"

#include <string.h>

static void print_text(FILE *out, const char *raw)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    const char *text = text_escape(&arena, raw, "");
    /* Some spreadsheets split at semicolons, and all take these first characters for a formula. */
    bool quoted = strpbrk(text, "\",; ") != NULL;
    char first = text[strspn(text, " ")];
    bool looks_like_formula = first && strchr("=+-@", first);

    fprintf(out, "%s%s", quoted ? "\"" : "", looks_like_formula ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

static void print_value(FILE *out, struct value value)
{
    const struct weight scale = {.decimals = value.decimals};
    if (value.type == VALUE_TEXT)
        print_text(out, value.text);
    else if (value.type == VALUE_ID)
        fputs(format_id(value.integer).text, out);
    else if (value.type == VALUE_INTEGER)
        fputs(format_weight_exactly(&scale, value.integer).text, out);
    else if (value.type == VALUE_REAL)
        fprintf(out, "%.*f", 3 + (int)value.decimals, value.real / (double)weight_divisor(&scale));
    else if (value.type == VALUE_SHARE)
        fprintf(out, "%.9f", value.real);
    else if (value.type == VALUE_FLAG)
        fputs(value.integer ? "true" : "false", out);
}

static void print_line(FILE *out, const struct function *function, bool of_keys)
{
    const struct record record = function_record(function);
    for (size_t i = 0; i < RECORD_SIZE; i++) {
        print_value(out, of_keys ? text_value(record.items[i].key) : record.items[i].value);
        fputc(i + 1 < RECORD_SIZE ? ',' : '\n', out);
    }
}

bool write_csv(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    print_line(out, &(struct function){.view = view, .frame = view_frame(view, ROOT_NODE)}, true);
    SCOPED(functions_deinit) struct functions functions;
    list_functions(&functions, view, options->sort);
    for (size_t i = 0; i < within_limit(functions.count, options->row_limit); i++)
        print_line(out, &functions.items[i], false);
    return true;
}
