/* Which folder may use which, and how large a folder may be. CONTRIBUTING.md has the map. */
#include "tests/structure/permissions.h"

enum { LARGEST_FOLDER = 30 };

/* The sources in these folders, one a line. */
static const char *sources_in(const char *folders)
{
    return text("cd \"$SOURCE_ROOT\" && find %s -name node_modules -prune -o "
                "-regextype egrep -regex '.*\\.(c|h|S|cpp|m?js|css)' -print",
                folders);
}

/* A command that prints a line for each source and each file of the project that it includes or imports. */
static const char *uses_in(const char *folders)
{
    return text("%s | xargs awk -f tests/structure/uses.awk", sources_in(folders));
}

/* Each layer may use itself and those before it. */
static void assert_layers(const char *folder, const char *const *layers, int count)
{
    struct permission permissions[64] = {{"*", text("!(%s/*)", folder)}};
    ck_assert_int_lt(count, LENGTH(permissions));
    const char *usable = "";
    for (int i = 0; i < count; i++) {
        usable = text("%s|%s", usable, layers[i]);
        permissions[i + 1] =
            (struct permission){text("%s/%s", folder, layers[i]), text("%s/@(%s)", folder, usable)};
    }
    assert_permitted(run("%s", uses_in(folder)), permissions, count + 1);
}

START_TEST(runtime_is_in_layers)
{
    static const char *const layers[] = {
        "include/*",  "+([!/]).h", "support/*",  "system/*", "settings/*", "store/*", "trace/*",  "code/*",
        "unwind/*",   "state/*",   "timeline/*", "sites/*",  "record/*",   "heap/*",  "sample/*", "hooks/*",
        "annotate/*", "inline/*",  "locks/*",    "openmp/*", "process/*",  "link/*",
    };
    assert_layers("runtime", layers, LENGTH(layers));
}
END_TEST

START_TEST(wrapper_is_in_layers)
{
    static const char *const layers[] = {"support/*", "settings/*", "+([!/])", "pass/+([!/])", "pass/*"};
    assert_layers("wrapper", layers, LENGTH(layers));
}
END_TEST

START_TEST(post_is_in_layers)
{
    static const char *const layers[] = {
        "support/*", "model/*", "view/*",   "identity/*", "estimate/*", "transform/*",
        "diff/*",    "read/*",  "viewer/*", "write/*",    "formats/*",  "commands/*",
    };
    assert_layers("post", layers, LENGTH(layers));
}
END_TEST

START_TEST(each_part_keeps_to_what_it_needs)
{
    static const struct permission permissions[] = {
        {"runtime/*", "runtime/*"},
        {"wrapper/*", "@(wrapper/*|symbolizer/names/*|symbolizer/left_out.h)"},
        {"wrapper/@(pass|settings)/*", "runtime/pass_abi.h"},
        {"symbolizer/*", "symbolizer/*"},
        {"post/!(estimate/*|write/*|viewer/*|commands/fleet/influx/*)", "@(post/*|runtime/trace_*.h)"},
        {"post/@(identity|read|formats)/*", "symbolizer/*"},
        /* Estimates and writers know no input format, and the client of the database knows no profile. */
        {"post/estimate/*", "post/@(support|model|estimate)/*"},
        {"post/write/*", "@(post/!(read/*)|symbolizer/names/*)"},
        {"post/viewer/*", "post/viewer/*"},
        {"post/commands/fleet/influx/*", "post/@(support|commands/fleet/support|commands/fleet/influx)/*"},
    };
    assert_permitted(run("%s", uses_in("runtime wrapper symbolizer post")), permissions, LENGTH(permissions));
}
END_TEST

#define ALL_FOLDERS "runtime wrapper symbolizer post tests examples"

/* tsort fails on a cycle, and names its members. A folder and its parent are two folders. */
START_TEST(no_folder_uses_its_way_back_to_itself)
{
    const char *order = run("%s | sed -E 's|/[^/ ]*( \\|$)|\\1|g' | sort -u | tsort", uses_in(ALL_FOLDERS));
    assert_contains(order, "post/support\n");
    assert_contains(order, "post/viewer/core\n");
}
END_TEST

/* A module is a source with its header. */
START_TEST(runtime_modules_form_no_cycle)
{
    assert_contains(run("%s | sed -E 's/\\.[a-zA-Z]+//g' | sort -u | tsort", uses_in("runtime")),
                    "runtime/system/arch\n");
}
END_TEST

START_TEST(no_folder_is_too_large)
{
    const char *counts = text("%s | xargs dirname | sort | uniq -c", sources_in(ALL_FOLDERS));
    assert_contains(run("%s", counts), " post/model\n");
    ck_assert_str_eq(run("%s | awk '$1 > %d'", counts, LARGEST_FOLDER), "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runtime_is_in_layers);
    tcase_add_test(tests, wrapper_is_in_layers);
    tcase_add_test(tests, post_is_in_layers);
    tcase_add_test(tests, each_part_keeps_to_what_it_needs);
    tcase_add_test(tests, no_folder_uses_its_way_back_to_itself);
    tcase_add_test(tests, runtime_modules_form_no_cycle);
    tcase_add_test(tests, no_folder_is_too_large);
}
