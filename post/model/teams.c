#include "post/model/teams.h"

#include "post/model/paths/openmp.h"
#include "post/support/hash.h"
#include "post/support/memory.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

/* The time of one member in one region: all its work if `function` is ROOT_FRAME, else that in one function.
 */
struct share {
    uint32_t region, function;
    uint64_t member;
    const struct thread *thread; /* its first */
    bool has_other_threads;
    uint64_t ns, waited_ns, calls;
};

enum role { OTHER, REGION, WAIT };

struct survey {
    const struct frames *frames;
    uint8_t *roles; /* for each frame */
    struct share *items;
    size_t count, capacity;
    struct map indexes;
    const struct thread *thread; /* in hand */
};

/* Where a node's time goes. */
struct account {
    const struct node *region; /* the innermost, or NULL */
    uint32_t function;
    bool is_wait;
};

static struct share *share_of(struct survey *survey, uint32_t region, uint32_t function)
{
    const struct thread *thread = survey->thread;
    uint64_t member = pair_key(thread->team_number, thread->team_number == UINT32_MAX ? thread->tid : 0);
    uint32_t index =
        map_intern(&survey->indexes, hash_pair(pair_key(region, function), member), (uint32_t)survey->count);
    if (index == survey->count)
        APPEND(survey, (struct share){region, function, member, .thread = thread});
    survey->items[index].has_other_threads |= survey->items[index].thread != thread;
    return &survey->items[index];
}

/* A thread of an inner team has the outer region on its paths, but has not run it. */
static bool has_run(const struct measures *region)
{
    return region->values[METRIC_CALLS] || region->values[METRIC_OPEN] || region->values[METRIC_SELF_NS];
}

static void charge(struct survey *survey, const struct account *account, uint64_t ns)
{
    if (!account->region || !(has_run(&account->region->measures) || (account->is_wait && ns)))
        return;
    struct share *all = share_of(survey, account->region->frame, ROOT_FRAME);
    saturating_add_to(account->is_wait ? &all->waited_ns : &all->ns, ns);
    if (!account->is_wait && account->function != ROOT_FRAME)
        saturating_add_to(&share_of(survey, account->region->frame, account->function)->ns, ns);
}

static void add_tree(struct survey *survey, const struct tree *tree)
{
    SCOPED_FREE struct account *accounts = allocate(tree->count, sizeof(*accounts));
    SCOPED_FREE uint64_t *totals = tree_totals(tree, METRIC_SELF_NS);
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        struct account *account = &accounts[i];
        *account = accounts[node->parent];
        account->is_wait |= survey->roles[node->frame] == WAIT;
        if (frame_is_function(&survey->frames->items[node->frame]) &&
            !measures_uninstrumented(&node->measures))
            account->function = frames_without_site(survey->frames, node->frame);
        if (survey->roles[node->frame] == REGION) {
            charge(survey, account, totals[i]); /* it is all work for an outer region */
            account->region = node;
            if (has_run(&node->measures))
                saturating_add_to(&share_of(survey, node->frame, ROOT_FRAME)->calls,
                                  node->measures.values[METRIC_CALLS]);
        }
        charge(survey, account, node->measures.values[METRIC_SELF_NS]);
    }
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    int order = compare_numbers(pair_key(a->region, a->function), pair_key(b->region, b->function));
    return order ? order : compare_numbers(a->member, b->member);
}

/* The shares of one region, in order: first one for each member. */
struct region_shares {
    const struct share *first, *functions, *end;
    uint64_t most_calls;
    uint32_t compared; /* members and pools */
};

static double scaled_ns(const struct region_shares *shares, const struct share *share)
{
    const struct share key = {.region = share->region, .member = share->member};
    const struct share *member = bsearch(&key, shares->first, (size_t)(shares->functions - shares->first),
                                         sizeof(key), compare_shares);
    return (double)share->ns *
           (member && member->calls ? (double)shares->most_calls / (double)member->calls : 1);
}

static void find_lead(struct team *team, const struct region_shares *shares, uint64_t slowest)
{
    for (const struct share *at = shares->functions; at < shares->end;) {
        uint32_t function = at->function;
        double own_ns = 0, mean_ns = 0;
        for (; at < shares->end && at->function == function; at++) {
            own_ns += at->member == slowest ? scaled_ns(shares, at) : 0;
            mean_ns += scaled_ns(shares, at) / shares->compared;
        }
        if (own_ns - mean_ns > team->lead_ns - team->lead_mean_ns) {
            team->lead = function;
            team->lead_ns = own_ns;
            team->lead_mean_ns = mean_ns;
        }
    }
}

static const char *name_of(struct arena *arena, const struct share *member)
{
    if (member->has_other_threads)
        return arena_print(arena, "OpenMP thread %u", member->thread->team_number - 1);
    SCOPED_FREE char *label = thread_label(member->thread);
    return arena_copy(arena, label);
}

static bool is_pool(const struct thread *thread)
{
    return thread->team_number == UINT32_MAX && thread->thread_count > 1;
}

static void add_team(struct profile *profile, const struct share *first, const struct share *end)
{
    struct region_shares shares = {first, first, .end = end};
    for (; shares.functions < end && shares.functions->function == ROOT_FRAME; shares.functions++)
        shares.most_calls = greatest_number(shares.most_calls, shares.functions->calls);
    shares.compared = (uint32_t)(shares.functions - first);
    struct team team = {profile->teams, first->thread->run, first->region, .work.least = UINT64_MAX};
    const struct share *slowest = NULL;
    for (const struct share *at = first; at < shares.functions; at++) {
        uint64_t ns = (uint64_t)fmin(scaled_ns(&shares, at), 0x1p63);
        slowest = ns > team.work.greatest ? at : slowest;
        team.work.least = least_number(team.work.least, ns);
        team.work.greatest = greatest_number(team.work.greatest, ns);
        team.work.mean += (double)ns / shares.compared;
        team.size += !is_pool(at->thread);
        saturating_add_to(&team.worked_ns, at->ns);
        saturating_add_to(&team.waited_ns, at->waited_ns);
    }
    if (shares.compared < 2 || !slowest)
        return;
    team.may_be_larger = team.size < shares.compared;
    team.size = (uint32_t)greatest_number(team.size, 2);
    team.work.greatest_in = name_of(&profile->arena, slowest);
    find_lead(&team, &shares, slowest->member);
    profile->teams = arena_duplicate(&profile->arena, &team, sizeof(team));
}

static uint8_t *find_roles(const struct frames *frames)
{
    uint8_t *roles = allocate(frames->count, sizeof(*roles));
    for (uint32_t i = 0; i < frames->count; i++)
        roles[i] = frame_is_region(&frames->items[i])        ? REGION
                   : frame_is_openmp_wait(&frames->items[i]) ? WAIT
                                                             : OTHER;
    return roles;
}

void teams_add(struct profile *profile, const struct run *run)
{
    struct survey survey = {.frames = &profile->frames};
    for (const struct thread *part = run->threads; part; part = part->next) {
        survey.thread = part->labels && survey.thread ? survey.thread : part;
        if (!survey.thread->team_number || !part->selected)
            continue;
        if (!survey.roles)
            survey.roles = find_roles(survey.frames);
        add_tree(&survey, &part->tree);
    }
    if (survey.count)
        qsort(survey.items, survey.count, sizeof(*survey.items), compare_shares);
    for (size_t first = 0, end = 0; first < survey.count; first = end) {
        while (end < survey.count && survey.items[end].region == survey.items[first].region)
            end++;
        add_team(profile, &survey.items[first], &survey.items[end]);
    }
    free(survey.roles);
    free(survey.items);
    map_deinit(&survey.indexes);
}
