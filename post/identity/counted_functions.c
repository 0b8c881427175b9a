#include "post/identity/counted_functions.h"

#include "post/model/names.h"
#include "post/support/hash.h"

static void add_copy(struct counted_functions *counted, const struct rule *rules,
                     struct function_description function)
{
    struct function_description *copy =
        counted->spare ? counted->spare : arena_allocate(&counted->texts, 1, sizeof(*copy));
    *copy = function;
    counted->spare = function_matcher_add(&counted->matcher, rules, copy) ? NULL : copy;
    if (counted->spare)
        return;
    copy->module_name = arena_copy(&counted->texts, function.module_name);
    copy->symbol.linkage_name = arena_copy(&counted->texts, function.symbol.linkage_name);
    copy->symbol.unit_name = NULL;
}

void counted_functions_add(struct counted_functions *counted, const struct function_description *function)
{
    add_copy(counted, sampled_rules, *function);
}

const struct function_description *counted_functions_find(const struct counted_functions *counted,
                                                          const struct function_description *sampled)
{
    return function_matcher_find(&counted->matcher, sampled_rules, sampled);
}

void counted_functions_add_host(struct counted_functions *counted,
                                const struct function_description *function, uint64_t host)
{
    if (!is_bare_call_operator(function->symbol.source_name))
        return;
    const struct function_description *added = function_matcher_first(
        &counted->matcher, CLUE_MODULE | CLUE_LINKAGE_NAME | CLUE_PATH | CLUE_LINE, function, NULL);
    if (!added || !map_add(&counted->hostings, hash_number((uintptr_t)added, host)))
        return;
    struct function_description lambda = *added;
    lambda.host_id = host;
    add_copy(counted, inlined_lambda_rules, lambda);
}

const struct function_description *counted_functions_find_lambda(const struct counted_functions *counted,
                                                                 const struct function_description *sampled,
                                                                 uint64_t host)
{
    struct function_description lambda = *sampled;
    lambda.host_id = host;
    return function_matcher_find(&counted->matcher, inlined_lambda_rules, &lambda);
}

void counted_functions_deinit(struct counted_functions *counted)
{
    function_matcher_deinit(&counted->matcher);
    map_deinit(&counted->hostings);
    arena_deinit(&counted->texts);
}
