#include "wrapper/link_failure.h"

#include <string.h>

#include "wrapper/called_hooks.h"
#include "wrapper/link.h"
#include "wrapper/passes.h"
#include "wrapper/source_search.h"

static struct words undefined_c_names(const char *messages)
{
    static const char *const leads[] = {"undefined reference to ",
                                        "undefined symbol: ", "undefined hidden symbol: "};
    struct words names = {0};
    for (size_t i = 0; i < LENGTH(leads); i++) {
        for (const char *at = messages; (at = strstr(at, leads[i]));) {
            at += strlen(leads[i]);
            const char *name = at + strspn(at, "`'");
            for (at = name; is_word_character(*at);)
                at++;
            if (at > name && strchr("'\n", *at))
                add_once(&names, copy(name, (size_t)(at - name)));
        }
    }
    return names;
}

/* The linker names the source file of each reference. */
static struct words mentioned_c_files(const struct command *command, const char *messages)
{
    struct words mentions = split(messages, " \n:()"), files = {0};
    add_each(&mentions, command->sources.items);
    FOR_EACH (path, mentions)
        if (ends_with(path, ".c") || ends_with(path, ".h"))
            add(&files, path);
    return with_user_headers(files, command);
}

void explain_link_failure(const struct compiler *compiler, const struct command *command,
                          const struct settings *settings, const char *messages)
{
    if (links_without_libc(command) && strstr(messages, IFLAME_LINK_GUARD_SYMBOL)) {
        say("note: the runtime needs the C library; add -lc, or compile this program with the plain "
            "compiler");
        return;
    }
    struct words names = undefined_c_names(messages);
    if (!names.count || settings->no_hooks || (!settings->no_pass && find_pass(compiler, command)))
        return;
    struct words files = mentioned_c_files(command, messages);
    FOR_EACH (name, names) {
        const char *file =
            first_file_matching(files, format("(inline|INLINE)([^;{}#]|\n)*\\b%s *\\(([^;{}]|\n)*\\{", name));
        if (file)
            say("note: '%s' is inline in %s with no external definition, and called hooks take its address. "
                "Make it 'static inline', declare it 'extern' in one file, or use the compiler pass: %s",
                name, file, pass_remedy(compiler, command, settings));
    }
}
