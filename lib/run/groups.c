#include "run/groups.h"

size_t groups_place(Groups *groups, const Record *record)
{
    if (record_is_run_level(record))
        die_at(record->place, "expected a case, not a %.*s record",
               STR_ARG(json_raw(record->field[F_KIND])));
    if (record_trial(record) > 1)
        return GROUP_NONE;
    const Json *alias = record->field[F_ENDPOINT_ALIAS];
    case_key(&groups->key, alias, record->id);
    if (!record->id_made && !names_add_new(&groups->cases, buf_str(&groups->key)))
        die_at(record->place, "case '%.*s' is repeated; a run has each case once per endpoint",
               STR_ARG(record->id));

    const Json *value = groups->by ? json_path(record->root, groups->by) : NULL;
    groups->key.len -= record->id.len;
    if (groups->by)
        json_put_value(&groups->key, value);
    const size_t group = names_add(&groups->keys, buf_str(&groups->key));
    if (group == groups->list.len)
        VEC_PUSH(groups->list,
                 (Group){json_keep(&groups->arena, alias), json_keep(&groups->arena, value)});
    return group;
}

void groups_finish(const Groups *groups)
{
    for (size_t i = 0; i < groups->list.len; i++)
        if (groups->list.items[i].by_value)
            return;
    if (groups->by && groups->list.len)
        die("no record has the field '%s'; check --by", groups->by);
}

void groups_add_keys(Buf *out, const Groups *groups, size_t group)
{
    json_add_value(out, "endpoint_alias", groups->list.items[group].endpoint_alias);
    if (groups->by) {
        json_add_cstr(out, "by", groups->by);
        json_add_value(out, "by_value", groups->list.items[group].by_value);
    }
}

static void put_name(Buf *out, Group group, Str by)
{
    json_put_text(out, group.endpoint_alias);
    if (!by.len)
        return;
    buf_printf(out, "%s%.*s = ", json_present(group.endpoint_alias) ? ", " : "", STR_ARG(by));
    json_put_text(out, group.by_value);
    buf_puts(out, json_present(group.by_value) ? "" : "(none)");
}

void groups_put_name(Buf *out, const Groups *groups, size_t group)
{
    put_name(out, groups->list.items[group], str_of(groups->by));
}

Str groups_name_of_record(const Json *record, Arena *arena)
{
    const Json *base = json_get(record, "base"), *next = json_get(record, "new");
    Buf name = {0};
    if (json_present(base) && json_present(next) && !str_eq(json_raw(base), json_raw(next))) {
        json_put_text(&name, base);
        buf_puts(&name, " to ");
    }
    const Json *alias = json_present(next) ? next
                        : base             ? base
                                           : json_get(record, "endpoint_alias");
    put_name(&name, (Group){alias, json_get(record, "by_value")},
             json_text(arena, json_get(record, "by")));
    return arena_take(arena, &name);
}

void groups_release(Groups *groups)
{
    VEC_RELEASE(groups->list);
    names_release(&groups->keys);
    names_release(&groups->cases);
    buf_release(&groups->key);
    arena_release(&groups->arena);
}
