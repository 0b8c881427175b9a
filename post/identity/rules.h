/* When two functions with different ids are taken for one. A rule names the clues that both must have and
 * share, and any further conditions. Of the two, the *wanted* function is the one that is being looked up,
 * and the *known* one was there before. rules.c has the rules, and matcher.h applies them. */
#ifndef IFLAME_POST_IDENTITY_RULES_H
#define IFLAME_POST_IDENTITY_RULES_H

enum clue {
    CLUE_ID = 1 << 0,
    CLUE_ADDRESS = 1 << 1,      /* within one build of a module */
    CLUE_ORIGIN = 1 << 2,       /* the entry in the debug information from which its copies were made */
    CLUE_MODULE = 1 << 3,       /* main executables are one module, whatever they are called */
    CLUE_ANY_VERSION = 1 << 4,  /* the module, but for the version in its name */
    CLUE_LINKAGE_NAME = 1 << 5, /* without a clone's suffix */
    CLUE_ANY_VARIANT = 1 << 6,  /* the same, but alike for the variants of a constructor or destructor */
    CLUE_SOURCE_NAME = 1 << 7,  /* as it is declared, without its scope */
    CLUE_LAMBDA_NAME = 1 << 8,  /* the same, if that is "operator()" */
    CLUE_FULL_NAME = 1 << 9,    /* demangled, with parameters */
    CLUE_NAME = 1 << 10,        /* without them */
    CLUE_LOOSE_NAME = 1 << 11,  /* see hash_loose_name */
    CLUE_PATH = 1 << 12,
    CLUE_FILE_NAME = 1 << 13, /* the path without its folders */
    CLUE_LINE = 1 << 14,
    CLUE_COLUMN = 1 << 15,
    CLUE_UNIT = 1 << 16, /* the translation unit */
    CLUE_CALLERS = 1 << 17,
    CLUE_HOST = 1 << 18,
    CLUE_ORDER = 1 << 19, /* of an OpenMP region among those of its function, and how many they are */
};

/* Two functions *agree* in something unless both know it and it differs. */
enum condition {
    ALWAYS = 0,
    IF_OTHER_BUILD = 1 << 0,
    IF_MODULES_AGREE = 1 << 1,
    IF_MODULES_AGREE_OR_SAME_LINE = 1 << 2, /* a header's function has a copy in each module that uses it */
    IF_FILE_NAMES_AGREE = 1 << 3,
    IF_PARAMETERS_AGREE = 1 << 4,
    IF_FILE_UNKNOWN = 1 << 5,     /* to either */
    IF_NO_LINKAGE_NAME = 1 << 6,  /* of the wanted one */
    IF_INNER_LINE = 1 << 7,       /* the wanted one has a line from within its body */
    IF_FIRST_LINE = 1 << 8,       /* it has the line where it is defined */
    IF_INLINED_EXTERNAL = 1 << 9, /* it is inlined, and the known one is not local */
    IF_UNPLACED_LOCAL = 1 << 10,  /* it has no file, and the known one is local */

    /* Clues that several known functions share match none of them, unless the rule says which to take. */
    TAKE_CLOSEST_PATH = 1 << 11,
    TAKE_CLOSEST_LINE_ABOVE = 1 << 12,
    TAKE_CLOSEST = TAKE_CLOSEST_PATH | TAKE_CLOSEST_LINE_ABOVE,
};

struct rule {
    unsigned clues, conditions;
};

/* Each list has the surest rule first, and ends in one without clues. */
extern const struct rule sampled_rules[], inlined_lambda_rules[], times_from_rules[], diff_rules[];

#endif
