/* The NOTICE records: the warnings and hints that reading the original inputs gave. */
#include "post/formats/saved/records.h"
#include "post/support/text.h"

void save_notices(struct saving *saving, const struct profile *profile)
{
    SCOPED(map_deinit) struct map families = {0};
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        const struct notice *notice = &profile->notices[i];
        const struct saved_notice saved = {*notice, map_intern(&families, (uintptr_t)notice->format, i)};
        save_fields(saving, SAVED_NOTICE, &notice_layout, &saved);
    }
}

/* A notice starts with the name of its input, for which a lone run now has this file's. */
static const char *without_origin(const struct loading *loading, const char *text)
{
    const char *origin =
        loading->run && loading->run == loading->first_run ? loading->run->saved.origin : NULL;
    const char *rest = origin ? after_prefix(text, origin) : NULL;
    return rest && starts_with(rest, ": ") ? rest + strlen(": ") : text;
}

/* Notices are told apart by the address of their format, lest many of one kind crowd out another. */
void load_saved_notice(struct loading *loading, struct unpacker *body)
{
    struct profile *profile = loading->profile;
    struct saved_notice saved = {0};
    unpack_fields(body, &notice_layout, &saved, NULL);
    if (!saved.notice.text) {
        unpack_require(body, false);
        return;
    }
    uint32_t index = profile->notice_count;
    const char *text = unquote_commands(&profile->arena, loading->run, saved.notice.text);
    profile_notice(profile, saved.notice.kind, "%s: %s", loading->path, without_origin(loading, text));
    if (index == profile->notice_count)
        return;
    uint32_t first = map_intern(&loading->notices_by_family, saved.family, index);
    profile->notices[index].format =
        first == index ? arena_copy(&profile->arena, "%s: %s") : profile->notices[first].format;
}
