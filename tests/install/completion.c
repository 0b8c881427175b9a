/* Tab completes commands, options and their values, in a real bash and a real zsh. */
#include "tests/support/harness.h"

static const char *const shells[] = {"bash", "zsh"};

/* Returns what the lines become, each of which is in quotes. Without '=', which zsh adds and bash does not.
 */
static const char *press_tab(const char *shell_name, const char *lines)
{
    return run(
        "zsh -f \"$SOURCE_ROOT\"/tests/install/press_tab.zsh %s \"$BUILD_ROOT\"/scripts/completion %s | "
        "sed 's/=$//'",
        shell_name, lines);
}

START_TEST(words_are_completed)
{
    static const struct {
        const char *typed, *completed;
    } lines[] = {
        {"iflame-report di", "iflame-report diff"},
        {"iflame-report --collap", "iflame-report --collapse-recursion"},
        {"iflame-report --weight leak", "iflame-report --weight leaked-bytes"},
        {"iflame-report --weight=cont", "iflame-report --weight=contention"},
        {"iflame-report --sort sour", "iflame-report --sort source"},
        {"iflame-report --svg -o rec", "iflame-report --svg -o recorded.bin"},
        {"iflame-report --slowest rec", "iflame-report --slowest recorded.bin"},
        {"iflame-report --limit rec", "iflame-report --limit rec"},
        {"iflame-report --fail", "iflame-report --fail"},
        {"iflame-report diff --fail", "iflame-report diff --fail-on"},
        {"iflame-report diff --normalize sh", "iflame-report diff --normalize share"},
        {"iflame-ctl sn", "iflame-ctl snapshot"},
        {"iflame-ctl serve --po", "iflame-ctl serve --port"},
        {"iflame-ctl pause rec", "iflame-ctl pause recorded.bin"},
        {"iflame-cc -O2 --iflame-sys", "iflame-cc -O2 --iflame-system-headers"},
        {"iflame-cc --iflame-exclude-from=rec", "iflame-cc --iflame-exclude-from=recorded.bin"},
        {"iflame-cc -O2 -o rec", "iflame-cc -O2 -o recorded.bin"},
    };
    write_file("recorded.bin", "");
    const char *typed = "", *completed = "";
    for (int i = 0; i < LENGTH(lines); i++) {
        typed = text("%s '%s'", typed, lines[i].typed);
        completed = text("%s%s\n", completed, lines[i].completed);
    }
    ck_assert_str_eq(press_tab(shells[_i], typed), completed);
}

START_TEST(every_option_is_offered)
{
    const char *missing =
        run("cd \"$BUILD_ROOT\"/scripts/completion && for script in iflame-*; do "
            "    options=$($script $([ $script = iflame-cc ] && echo --iflame-help || echo --help)); "
            "    for option in $(echo \"$options\" | grep -o -e '--[a-z][a-z-]*[a-z]' | grep -vx -e "
            "--iflame); do "
            "        case $script$option in iflame-report--iflame*) continue ;; esac; "
            "        grep -q -e \"$option[ =')[]\" %s$script || echo $script $option; "
            "    done; "
            "done",
            _i ? "_" : "");
    ck_assert_str_eq(missing, "");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, words_are_completed, 0, LENGTH(shells));
    tcase_add_loop_test(tests, every_option_is_offered, 0, LENGTH(shells));
}
