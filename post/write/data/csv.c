/* The function table as comma-separated values, with the fields of the JSON. What is unknown is empty. */
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/fields.h"
#include "post/write/writer.h"

#include <string.h>

static void print_text(FILE *out, const char *raw)
{
    struct arena arena = {0};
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
    arena_deinit(&arena);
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

static int separator_after(enum field_index field)
{
    return field + 1 < FIELD_COUNT ? ',' : '\n';
}

bool write_csv(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    for (enum field_index field = 0; field < FIELD_COUNT; field++)
        fprintf(out, "%s%c", fields[field].key, separator_after(field));

    struct functions functions;
    size_t shown = list_functions(&functions, view, options->sort, options->row_limit);
    for (size_t i = 0; i < shown; i++) {
        for (enum field_index field = 0; field < FIELD_COUNT; field++) {
            print_value(out, field_value(&functions.items[i], field));
            fputc(separator_after(field), out);
        }
    }
    functions_deinit(&functions);
    return true;
}
