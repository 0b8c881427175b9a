/* --locks: each contended lock, with the paths that held it and those that waited for it. */
#include "post/view/locks.h"
#include "post/support/text.h"
#include "post/write/text/listing.h"
#include "post/write/text/stacks.h"

enum { PATHS_UNDER_A_LIMIT = 8 };

static const struct grid_column lock_columns[] = {
    {"waited", false, 0},  {"share", false, 2}, {"waits", false, 0},
    {"longest", false, 1}, {"lock", true, 0},   {"notes", true, 0},
};

static const struct grid_column path_columns[] = {
    {"role", true, 0},     {"time", false, 0}, {"share", false, 1}, {"waits", false, 2},
    {"longest", false, 3}, {"path", true, 0},  {"notes", true, 0},
};

/* Fills the cells from the time on. `name` is the lock's or the path's. */
static void add_figures(struct grid *grid, const struct lock_figures *figures, enum lock_role role,
                        const struct lock_figures *whole, const char *name)
{
    bool waits = role == LOCK_WAITER;
    grid_add_text(grid, format_duration((double)lock_role_ns(figures, role)).text);
    grid_add_text(grid, format_share(lock_role_ns(figures, role), lock_role_ns(whole, role)).text);
    grid_add_text(grid, waits ? format_count(figures->waits).text : "");
    grid_add_text(grid, !waits ? ""
                        : figures->longest_ns == LONGEST_WAIT_UNKNOWN
                            ? "-"
                            : format_duration((double)figures->longest_ns).text);
    grid_add_text(grid, name);
    if (waits && figures->open_waits)
        grid_add(grid, "%s still waiting", format_count(figures->open_waits).text);
    else
        grid_add_text(grid, "");
}

static void print_lock(struct listing *listing, const struct lock_row *row, size_t path_limit)
{
    static const char *const roles[] = {[LOCK_HOLDER] = "holder", [LOCK_WAITER] = "waiter"};
    struct grid *grid = &listing->grid;
    grid_init(grid, path_columns, COUNT_OF(path_columns));
    const struct lock *lock = row->lock;
    SCOPED_FREE char *origin = spell_lock_path(listing->view, lock->origin);
    const char *title = lock_title(&grid->arena, listing->view, lock);
    if (lock->home)
        listing_print(listing, "%s, a %s in %s", title, lock->is_read_write ? "rwlock" : "mutex", lock->home);
    else
        listing_print(listing, "%s%s%s", title, lock->origin.depth > 1 ? ", on the path " : "",
                      lock->origin.depth > 1 ? origin : "");
    size_t left_out = 0;
    for (enum lock_role role = 0; role < LOCK_ROLE_COUNT; role++) {
        size_t shown = within_limit(row->path_counts[role], path_limit);
        left_out += row->path_counts[role] - shown;
        for (const struct lock_use *use = row->paths[role]; use < row->paths[role] + shown; use++) {
            SCOPED_FREE char *path = spell_lock_path(listing->view, use->path);
            grid_add_text(grid, roles[role]);
            add_figures(grid, &use->figures, role, &row->sums, path);
        }
    }
    grid->verbatim = listing->view->settings.name_style == NAMES_FULL && !listing->width ? UINT32_MAX : 0;
    grid_print(grid, listing->out, listing->width);
    if (left_out)
        listing_print(listing, "--limit 0 shows %s more path%s.", format_count(left_out).text,
                      plural(left_out));
    listing->owes_blank_line = true;
    grid_deinit(grid);
}

static void print_summary(struct listing *listing, const struct lock_rows *rows, size_t shown)
{
    struct lock_figures whole = {0};
    for (size_t i = 0; i < rows->count; i++)
        saturating_add_to(&whole.waited_ns, rows->items[i].sums.waited_ns);
    listing_print(listing, "%s: threads waited for locks for %s in all",
                  profile_title(listing->view->profile), format_duration((double)whole.waited_ns).text);
    fputc('\n', listing->out);
    struct grid *grid = &listing->grid;
    grid_init(grid, lock_columns, COUNT_OF(lock_columns));
    for (const struct lock_row *row = rows->items; row < rows->items + shown; row++)
        add_figures(grid, &row->sums, LOCK_WAITER, &whole,
                    lock_title(&grid->arena, listing->view, row->lock));
    size_t left_out = rows->count - shown;
    const char *remark = arena_print(&grid->arena, "--limit 0 shows %s more lock%s.",
                                     format_count(left_out).text, plural(left_out));
    listing_print_rows(listing, left_out ? remark : NULL);
    grid_deinit(grid);
}

bool write_locks(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    if (!view_knows_locks(view) && view->profile->runs->history.is_range)
        return fail(
            error, "Leave out --from and --to, or use --since. The timeline of --html has the range's waits.",
            "%s: --locks needs sums that a range of time cannot know", view->profile->runs->input);
    if (!view_knows_locks(view))
        return fail(error, remedy_for_unknown_locks(view->profile->runs),
                    "%s: this input has no record of locks", view->profile->runs->input);
    SCOPED(arena_deinit) struct arena arena = {0};
    struct listing listing = {out, view, .width = options->columns};
    const struct lock_rows rows = list_locks(&arena, view, options->chosen_frames);
    if (rows.count == 0) {
        listing_print(&listing, "%s: no thread waited for a mutex or a read-write lock%s",
                      profile_title(view->profile), view->settings.selection ? " in this selection" : "");
        return true;
    }
    size_t shown = within_limit(rows.count, options->row_limit);
    print_summary(&listing, &rows, shown);
    for (size_t i = 0; i < shown; i++)
        print_lock(&listing, &rows.items[i], least_number(options->row_limit, PATHS_UNDER_A_LIMIT));
    static const struct legend_item legend[] = {
        {true, "holder: where the lock was released, and how long it kept others waiting"},
        {true, "waiter: where a thread waited for it"},
    };
    listing_print_legend(&listing, legend, COUNT_OF(legend));
    return true;
}
