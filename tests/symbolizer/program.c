#include "tests/symbolizer/program.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void build_program(const char *command)
{
    run("cp -R \"$SOURCE_ROOT\"/tests/symbolizer/program/. . && "
        "for unit in main left/util right/util; do %s -c $unit.c -o $unit.o || exit; done && "
        "%s main.o left/util.o right/util.o -o prog && nm -n prog >symbols",
        command, command);
}

uint64_t address_of(const char *name, int nth)
{
    const char *found = run("grep -E ' [tT] %s($|[.])' symbols | sed -n %dp", name, nth + 1);
    ck_assert_msg(found[0], "no symbol %s", name);
    return strtoull(found, NULL, 16);
}

struct module_identity identity_of(const char *path)
{
    static uint8_t build_id[64];
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    struct module_identity module = {path, build_id, 0, status.st_size,
                                     status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec};
    const char *digits = run("readelf -n %s | sed -n 's/.*Build ID: //p'", path);
    for (; digits[0] && digits[1]; digits += 2)
        build_id[module.build_id_size++] = strtoul(text("%.2s", digits), NULL, 16);
    return module;
}

struct symbolizer *open_module(struct module_identity module, const char *debug_folders)
{
    enum module_status status;
    struct symbolizer *symbolizer = symbolizer_open(&module, debug_folders, &status);
    ck_assert_int_eq(status, MODULE_FOUND);
    ck_assert_ptr_nonnull(symbolizer);
    return symbolizer;
}

struct symbol function_at(struct symbolizer *symbolizer, uint64_t address)
{
    struct symbol function;
    ck_assert(symbolizer_function_at(symbolizer, address, &function));
    return function;
}

const char *source(const char *name)
{
    char folder[4096];
    return text("%s/%s", getcwd(folder, sizeof(folder)), name);
}
