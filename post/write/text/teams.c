/* Compares the threads of each OpenMP region. */
#include "post/write/text/listing.h"

#include "post/model/teams.h"
#include "post/support/text.h"
#include "post/write/text/stacks.h"

#include <stdlib.h>

enum { MOST_ROWS = 10 };

/* Unless threads are to be compared, only an imbalance that costs this share of the run is mentioned. */
#define LEAST_MENTIONED_SHARE 0.05

static const struct column columns[] = {
    {"min", COLUMN_NUMBER, 0},     {"mean", COLUMN_NUMBER, 0},     {"max", COLUMN_NUMBER, 0},
    {"max in", COLUMN_TEXT, 0},    {"max/mean", COLUMN_NUMBER, 1}, {"waiting", COLUMN_NUMBER, 2},
    {"threads", COLUMN_NUMBER, 3}, {"region", FIELD_NAME, 0},      {"source", FIELD_FILE, 4},
};

static int compare_teams(const void *left, const void *right)
{
    const struct team *a = left;
    const struct team *b = right;
    int order = compare_reals(range_excess(&b->work), range_excess(&a->work));
    return order ? order : compare_numbers(a->region, b->region);
}

/* The caller frees the text. */
static char *slowest_of(const struct view *view, const struct team *team)
{
    SCOPED_FREE char *process = view->profile->run_count > 1 ? process_label(team->run) : NULL;
    return allocate_text("%s%s%s", team->work.greatest_in, process ? " of " : "", or_empty(process));
}

static double waiting_share(const struct team *team)
{
    return (double)team->waited_ns / ((double)team->waited_ns + (double)team->worked_ns);
}

/* The others must have waited about as long as that takes, or they only had smaller shares in larger teams.
 */
static bool is_uneven(const struct team *team)
{
    double excess_share = range_excess(&team->work) / (double)team->work.greatest;
    return team->lead != ROOT_FRAME && team->work.greatest >= LEAST_COMPARED_NS &&
           (double)team->work.greatest >= LEAST_NOTABLE_RATIO * team->work.mean &&
           waiting_share(team) >= excess_share / 2;
}

static void print_evenness(struct listing *listing, const struct team *teams, size_t count)
{
    const struct team *idlest = teams;
    for (const struct team *team = teams; team < teams + count; team++)
        idlest = team->waited_ns > idlest->waited_ns ? team : idlest;
    listing_print(
        listing,
        "No one thread holds up a region. Threads wait longest in %s, for ~%.0f%% of their time there.",
        brief_name(&listing->grid.arena, listing->view, idlest->region), 100 * waiting_share(idlest));
}

static void print_slowest(struct listing *listing, const struct team *team)
{
    SCOPED_FREE char *thread = slowest_of(listing->view, team);
    listing_print(
        listing,
        "Slowest of %s%u threads in %s: %s, with ~%s of time outside barriers, %.1f times the mean. It "
        "leads most in %s: ~%s against ~%s.",
        team->may_be_larger ? "at least " : "", team->size,
        brief_name(&listing->grid.arena, listing->view, team->region), thread,
        format_duration((double)team->work.greatest).text, (double)team->work.greatest / team->work.mean,
        brief_name(&listing->grid.arena, listing->view, team->lead), format_duration(team->lead_ns).text,
        format_duration(team->lead_mean_ns).text);
}

static void add_row(struct listing *listing, const struct team *team)
{
    const struct value_range *work = &team->work;
    SCOPED_FREE char *thread = slowest_of(listing->view, team);
    grid_add(&listing->grid, "~%s", format_duration((double)work->least).text);
    grid_add(&listing->grid, "~%s", format_duration(work->mean).text);
    grid_add(&listing->grid, "~%s", format_duration((double)work->greatest).text);
    grid_add_text(&listing->grid, thread);
    grid_add(&listing->grid, "%.2fx", (double)work->greatest / work->mean);
    grid_add(&listing->grid, "~%s", format_duration((double)team->waited_ns).text);
    grid_add(&listing->grid, "%s%s", format_count(team->size).text, team->may_be_larger ? "+" : "");
    grid_add_text(&listing->grid, listing->view->names[team->region]);
    listing_add_source(listing, &listing->view->profile->frames.items[team->region]);
}

static void print_table(const struct listing *outer, const struct team *teams, size_t count, size_t limit)
{
    struct listing listing = {outer->out, outer->view, .width = outer->width};
    listing_begin(&listing, columns, COUNT_OF(columns));
    listing_print(&listing,
                  "How each region's time outside barriers varies among its threads, the most uneven first:");
    size_t shown = limit ? least_number(count, least_number(limit, MOST_ROWS)) : count;
    for (size_t i = 0; i < shown; i++)
        add_row(&listing, &teams[i]);
    listing_print_rows(&listing, shown < count ? "--limit 0 shows every region." : NULL);
    grid_deinit(&listing.grid);
}

void print_teams(struct listing *listing, const struct write_options *options)
{
    SCOPED_FREE struct team *teams = NULL;
    size_t count = 0, capacity = 0;
    for (const struct team *team = listing->view->profile->teams; team; team = team->next)
        APPEND_TO(teams, count, capacity, *team);
    if (count == 0 || listing->view->settings.weight->unit != UNIT_NANOSECONDS)
        return;
    qsort(teams, count, sizeof(*teams), compare_teams);
    const struct team *worst = teams;
    while (worst < teams + count - 1 && !is_uneven(worst))
        worst++;
    if (is_uneven(worst) &&
        (options->by_thread ||
         range_excess(&worst->work) >= LEAST_MENTIONED_SHARE * (double)worst->run->duration_ns))
        print_slowest(listing, worst);
    else if (options->by_thread)
        print_evenness(listing, teams, count);
    else
        return;
    fputc('\n', listing->out);
    if (options->by_thread) {
        print_table(listing, teams, count, options->row_limit);
        fputc('\n', listing->out);
    }
}
