/* Warns of code that was compiled without a pass, from the notes that the wrapper leaves in it. */
#include "post/commands/report/notes/notes.h"
#include "post/support/text.h"

#include <stdlib.h>

/* Each note goes on with the compiler's major version. */
static const struct family {
    const char *note;
    const char *name;
    const char *package_prefix, *package_suffix;
    unsigned long oldest_with_pass;
    const char *further_warning;
} families[] = {
    {CALLED_HOOKS_NOTE "gcc-", "gcc", "gcc", "plugin-dev", 12, NULL},
    {CALLED_HOOKS_NOTE "clang-", "clang", "llvm", "dev", 14, NULL},
    {CALLED_HOOKS_NOTE "clang++-", "clang", "llvm", "dev", 14,
     "without its pass, clang can miscount constructors and destructors, does not count a lambda that is in "
     "no function, and an exception can leave an always_inline function on the path."},
};

static void warn(struct profile *profile, const struct family *family, unsigned long version)
{
    unsigned long advised = version < family->oldest_with_pass ? family->oldest_with_pass : version;
    profile_notice(
        profile, NOTICE_WARNING,
        "all or part of the program is the slow kind of build, made without the pass for %s %lu, "
        "and counts of const and pure functions can fall short. To mend both on x86-64 or aarch64, "
        "install %s-%lu-%s, run 'iflame-add-compiler %s-%lu' and rebuild. iflame-cc(1) lists the other "
        "limits.",
        family->name, version, family->package_prefix, advised, family->package_suffix, family->name,
        advised);
    if (family->further_warning)
        profile_notice(profile, NOTICE_WARNING, "%s", family->further_warning);
}

void note_called_hooks(struct profile *profile)
{
    for (const struct run *run = profile->runs; run; run = run->next) {
        for (size_t i = 0; i < run->build_note_count; i++) {
            for (size_t j = 0; j < COUNT_OF(families); j++) {
                const char *version = after_prefix(run->build_notes[i], families[j].note);
                if (version)
                    warn(profile, &families[j], strtoul(version, NULL, 10));
            }
        }
    }
}
