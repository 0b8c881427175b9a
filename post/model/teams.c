#include "post/model/teams.h"

#include "post/model/paths/openmp.h"
#include "post/support/memory.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* The time of one thread in one region: all its work if `function` is ROOT_FRAME, else that in one function.
 */
struct share {
    const struct thread *thread;
    uint32_t region, function;
    uint64_t ns, waited_ns;
};

struct shares {
    struct share *items;
    size_t count, capacity;
    struct map of_thread; /* the indexes of the thread in hand, by region and function */
};

enum role { OTHER, REGION, WAIT };

static struct share *share_of(struct shares *shares, const struct thread *thread, uint32_t region,
                              uint32_t function)
{
    uint32_t index = map_intern(&shares->of_thread, pair_key(region, function), (uint32_t)shares->count);
    if (index == shares->count)
        APPEND(shares, (struct share){thread, region, function, 0, 0});
    return &shares->items[index];
}

/* Where a node's time goes. */
struct account {
    uint32_t region; /* the node of the innermost, or the root */
    uint32_t function;
    bool is_wait;
};

/* A thread of an inner team has the outer region on its paths, but has not run it. */
static bool has_run(const struct measures *region)
{
    return region->values[METRIC_CALLS] || region->values[METRIC_OPEN] || region->values[METRIC_SELF_NS];
}

/* All the time in an inner region is work for the outer one. */
static void add_tree(struct shares *shares, const struct thread *thread, const struct tree *tree,
                     const struct frames *frames, const uint8_t *roles)
{
    SCOPED_FREE struct account *accounts = allocate(tree->count, sizeof(*accounts));
    SCOPED_FREE uint64_t *totals = tree_totals(tree, METRIC_SELF_NS);
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        struct account *account = &accounts[i];
        *account = accounts[node->parent];
        account->is_wait |= roles[node->frame] == WAIT;
        if (frame_is_function(&frames->items[node->frame]) && !measures_uninstrumented(&node->measures))
            account->function = frames_without_site(frames, node->frame);
        for (int is_own = 0; is_own <= (roles[node->frame] == REGION); is_own++) {
            account->region = is_own ? i : account->region;
            const struct node *region = &tree->nodes[account->region];
            uint64_t ns =
                roles[node->frame] == REGION && !is_own ? totals[i] : node->measures.values[METRIC_SELF_NS];
            if (account->region == ROOT_NODE || !(has_run(&region->measures) || (account->is_wait && ns)))
                continue;
            struct share *all = share_of(shares, thread, region->frame, ROOT_FRAME);
            saturating_add_to(account->is_wait ? &all->waited_ns : &all->ns, ns);
            if (!account->is_wait && account->function != ROOT_FRAME)
                saturating_add_to(&share_of(shares, thread, region->frame, account->function)->ns, ns);
        }
    }
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    int order = compare_numbers(pair_key(a->region, a->function), pair_key(b->region, b->function));
    return order ? order : compare_numbers(a->thread->tid, b->thread->tid);
}

static const char *name_of(struct arena *arena, const struct thread *thread)
{
    SCOPED_FREE char *label = thread_label(thread);
    return arena_copy(arena, label);
}

static void find_lead(struct team *team, const struct thread *slowest, const struct share *at,
                      const struct share *end)
{
    while (at < end) {
        uint32_t function = at->function;
        uint64_t own_ns = 0;
        double mean_ns = 0;
        for (; at < end && at->function == function; at++) {
            own_ns += at->thread == slowest ? at->ns : 0;
            mean_ns += (double)at->ns / team->size;
        }
        if ((double)own_ns - mean_ns > (double)team->lead_ns - team->lead_mean_ns) {
            team->lead = function;
            team->lead_ns = own_ns;
            team->lead_mean_ns = mean_ns;
        }
    }
}

/* The shares are those of one region, in order. */
static void add_team(struct profile *profile, const struct share *first, const struct share *end)
{
    struct team team = {profile->teams, first->thread->run, .region = first->region};
    const struct share *least = first, *greatest = first, *at = first;
    for (; at < end && at->function == ROOT_FRAME; at++, team.size++) {
        least = at->ns < least->ns ? at : least;
        greatest = at->ns > greatest->ns ? at : greatest;
        team.work.mean += (double)at->ns;
        saturating_add_to(&team.waited_ns, at->waited_ns);
    }
    if (team.size < 2 || greatest->ns == 0)
        return;
    team.work = (struct value_range){least->ns, greatest->ns, team.work.mean / team.size,
                                     name_of(&profile->arena, least->thread),
                                     name_of(&profile->arena, greatest->thread)};
    find_lead(&team, greatest->thread, at, end);
    profile->teams = arena_duplicate(&profile->arena, &team, sizeof(team));
}

void teams_add(struct profile *profile, const struct run *run)
{
    const struct frames *frames = &profile->frames;
    SCOPED_FREE uint8_t *roles = NULL;
    struct shares shares = {0};
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!thread->team_number || thread->labels)
            continue;
        for (uint32_t i = roles ? frames->count : 0; i < frames->count; i++) {
            roles = roles ? roles : allocate(frames->count, sizeof(*roles));
            roles[i] = frame_is_region(&frames->items[i])        ? REGION
                       : frame_is_openmp_wait(&frames->items[i]) ? WAIT
                                                                 : OTHER;
        }
        for (const struct thread *part = thread; part; part = thread_next_part(part))
            if (part->selected)
                add_tree(&shares, thread, &part->tree, frames, roles);
        map_deinit(&shares.of_thread);
        shares.of_thread = (struct map){0};
    }
    if (shares.count)
        qsort(shares.items, shares.count, sizeof(*shares.items), compare_shares);
    for (size_t first = 0, end = 0; first < shares.count; first = end) {
        while (end < shares.count && shares.items[end].region == shares.items[first].region)
            end++;
        add_team(profile, &shares.items[first], &shares.items[end]);
    }
    free(shares.items);
}
