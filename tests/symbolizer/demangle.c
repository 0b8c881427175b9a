#include "symbolizer/demangle.h"
#include "tests/support/harness.h"

#include <stdlib.h>

static void assert_names(const char *linkage_name, const char *name, const char *full_name)
{
    char *plain = demangle_name(linkage_name);
    char *full = demangle_full_name(linkage_name);
    ck_assert_str_eq(plain, name);
    ck_assert_str_eq(full, full_name);
    free(plain);
    free(full);
}

static const char *const names[][3] = {
    {"f", "f", "f"},
    {"step.lto_priv.1", "step", "step"},
    {"kernel.avx2.0", "kernel", "kernel"},
    {"puts@GLIBC_2.2.5", "puts", "puts"},
    {".omp_outlined.", ".omp_outlined.", ".omp_outlined."},
    {"_GLOBAL__sub_I_main.cpp", "_GLOBAL__sub_I_main.cpp", "_GLOBAL__sub_I_main.cpp"},
    {"_Znonsense", "_Znonsense", "_Znonsense"},
    {"_ZL4picki.constprop.0.isra.0", "pick", "pick(int)"},
    {"_ZNK3geo6Square4areaEv", "geo::Square::area", "geo::Square::area() const"},
    {"_ZN3geo5scaleIiLi2EEET_S1_", "geo::scale<int, 2>", "geo::scale<int, 2>(int)"},
    {"_ZNK12_GLOBAL__N_15AdderltEi", "(anonymous namespace)::Adder::operator<",
     "(anonymous namespace)::Adder::operator<(int) const"},
    {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()",
     "main::{lambda(int)#1}::operator()(int) const"},
    {"_ZN5ShapeD2Ev", "Shape::~Shape", "Shape::~Shape()"},
    {"_ZN5ShapeD0Ev.cold", "Shape::~Shape", "Shape::~Shape() [deleting]"},
    {"_ZN5Shape4toD0Ev", "Shape::toD0", "Shape::toD0()"},
    {"_Z3genPZ3genvE13_Z3genv.Frame.actor.cold", "gen [resume]", "gen [resume]"},
    {"_Z3genPZ3genvE13_Z3genv.Frame.destroy", "gen [destroy]", "gen [destroy]"},
    {"_Z5labelB5cxx11i", "label", "label[abi:cxx11](int)"},
};

START_TEST(gives_both_names)
{
    assert_names(names[_i][0], names[_i][1], names[_i][2]);
}
END_TEST

START_TEST(demangles_a_long_name)
{
    const char *name = text("n%03000d", 0);
    assert_names(text("_Z%zu%si", strlen(name), name), name, text("%s(int)", name));
}
END_TEST

START_TEST(survives_deep_nesting)
{
    char mangled[8000] = "_Z1f";
    memset(mangled + 4, 'P', sizeof(mangled) - 6);
    mangled[sizeof(mangled) - 2] = 'i';
    assert_names(mangled, "f", mangled);
}
END_TEST

/* Each parameter is a pair of the one before, so the text doubles 34 times. */
START_TEST(leaves_a_name_that_explodes)
{
    const char *mangled = "_Z1f1pIiiE";
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWX"; *digit; digit++)
        mangled = text("%sS_IS%c_S%c_E", mangled, *digit, *digit);
    assert_names(mangled, "f", mangled);
}
END_TEST

START_TEST(tells_clones_from_renamed_functions)
{
    ck_assert(linkage_name_is_clone("f.part.0") && linkage_name_is_clone("f.lto_priv.0.cold"));
    ck_assert(!linkage_name_is_clone("f") && !linkage_name_is_clone("f.1") &&
              !linkage_name_is_clone("f.llvm.12"));
    ck_assert(linkage_name_is_private("f.lto_priv.0") && linkage_name_is_private("_ZL4picki"));
    ck_assert(!linkage_name_is_private("f.avx2") && !linkage_name_is_private("_Z4picki"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_both_names, 0, LENGTH(names));
    tcase_add_test(tests, demangles_a_long_name);
    tcase_add_test(tests, survives_deep_nesting);
    tcase_add_test(tests, leaves_a_name_that_explodes);
    tcase_add_test(tests, tells_clones_from_renamed_functions);
}
