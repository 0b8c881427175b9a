#include "symbolizer/names/demangle.h"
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
    {"_ZN1K1mEPNS_16_ZNK1K1mEi.FrameE.actor", "K::m [resume]", "K::m [resume]"},
    {"_Z3geni.resume", "gen [resume]", "gen [resume]"},
    {"_ZL3geni.__uniq.138.cleanup", "gen [destroy]", "gen [destroy]"},
    {"_Z3genIiQgtstT_Li1EE1TS0_.destroy.llvm.7", "gen<int> [destroy]", "gen<int> [destroy]"},
    {"_Z3geni.__await_suspend_wrapper__await2", "gen [suspend]", "gen [suspend]"},
    {"gen.resume", "gen [resume]", "gen [resume]"},
    {"gen.resumed", "gen", "gen"},
    {"_Z5labelB5cxx11i", "label", "label[abi:cxx11](int)"},
};

START_TEST(gives_both_names)
{
    assert_names(names[_i][0], names[_i][1], names[_i][2]);
}
END_TEST

/* As clang 19, clang 21 and gcc 15 write them. */
static const char *const modern_names[][3] = {
    {"_Z4concITkSt8integraliEiT_", "conc<int>", "conc<int>(int)"},
    {"_Z2avITnDaLi3EEiv", "av<3>", "av<3>()"},
    {"_Z3ptrITnPDaXadsoiL_Z3arrE4EEEiv", "ptr<&(arr+(4))>", "ptr<&(arr+(4))>()"},
    {"_Z2ttITtTpTyESt6vectorEiv", "tt<std::vector>", "tt<std::vector>()"},
    {"_Z3reqIiQgtstT_Li1EEiS0_", "req<int>", "req<int>(int)"},
    {"_Z6sfinaeIiTnNSt9enable_ifIXsr3stdE13is_integral_vIT_EEiE4typeELi0EEiS1_", "sfinae<int, 0>",
     "sfinae<int, 0>(int)"},
    {"_Z3seqImTpTnT_JLm0ELm1EEEiSt16integer_sequenceIS0_JXspT0_EEE", "seq<unsigned long, 0ul, 1ul>",
     "seq<unsigned long, 0ul, 1ul>(std::integer_sequence<unsigned long, 0ul, 1ul>)"},
    {"_ZN1SIiE1mEvQsr3stdE8integralIT_E", "S<int>::m", "S<int>::m()"},
    {"_ZNH1E2fwIRS_EEiOT_", "E::fw<E&>", "E::fw<E&>(E&)"},
    {"_ZN1FIiEF2frES0_Q8integralIT_E", "F<int>::fr", "F<int>::fr(F<int>)"},
    {"_ZNK1EcvT_ITkSt8integrallEEv", "E::operator long<long>", "E::operator long<long>() const"},
    {"_ZN1DITnDaLi3EED0Ev", "D<3>::~D", "D<3>::~D() [deleting]"},
    {"_ZZ4abbrITkSt8integralidEiT_T0_ENKUlS0_E_clIiEEDaS0_",
     "abbr<int, double>(int, double)::{lambda(auto:1)#1}::operator()<int>",
     "abbr<int, double>(int, double)::{lambda(auto:1)#1}::operator()<int>(int) const"},
    {"_ZSt12construct_atIcJRKcEQaant20is_unbounded_array_vIT_ErqXgsnwcvPvLi0E_S2_pispcl7declvalIT0_EEEEEPS2_"
     "S5_"
     "DpOS4_",
     "std::construct_at<char, char const&>", "std::construct_at<char, char const&>(char*, char const&)"},
    /* The parameters refer to a class, a template and a namespace that only the constraint spells out. */
    {"_Z1fIiQ1CIN2ns3BoxIT_EEEEvS3_S1_IcENS0_3TagES5_", "f<int>",
     "f<int>(ns::Box<int>, ns::Box<char>, ns::Tag, ns::Tag)"},
};

START_TEST(leaves_constraints_out)
{
    assert_names(modern_names[_i][0], modern_names[_i][1], modern_names[_i][2]);
}
END_TEST

START_TEST(leaves_a_name_that_is_cut_short)
{
    const char *whole = "_Z1fIiQaarqXgsnwcvPvLi0E_T_pifL0p_EEsr3stdE1CIN2ns3BoxIS1_EEEEvS4_";
    for (int length = 5; length < (int)(strrchr(whole, 'E') - whole); length++) {
        const char *cut = text("%.*s", length, whole);
        assert_names(cut, cut, cut);
    }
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
              !linkage_name_is_clone("f.llvm.12") && !linkage_name_is_clone("f.resume"));
    ck_assert(linkage_name_is_private("f.lto_priv.0") && linkage_name_is_private("_ZL4picki"));
    ck_assert(!linkage_name_is_private("f.avx2") && !linkage_name_is_private("_Z4picki"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_both_names, 0, LENGTH(names));
    tcase_add_loop_test(tests, leaves_constraints_out, 0, LENGTH(modern_names));
    tcase_add_test(tests, leaves_a_name_that_is_cut_short);
    tcase_add_test(tests, demangles_a_long_name);
    tcase_add_test(tests, survives_deep_nesting);
    tcase_add_test(tests, leaves_a_name_that_explodes);
    tcase_add_test(tests, tells_clones_from_renamed_functions);
}
