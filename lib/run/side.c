#include "run/side.h"

#include "base/hash.h"

static Str key_for(Side *side, size_t endpoint, Str name)
{
    case_key(&side->key, side->endpoints.list.items[endpoint].endpoint_alias, name);
    return buf_str(&side->key);
}

static void add_marks(Side *side, Vocabulary *vocabulary, const Record *record, SideCase *item)
{
    item->first = side->marks.len;
    JSON_EACH_KEY (name, record->field[F_CRITERIA_EVALUATIONS]) {
        const size_t criterion = names_add(&vocabulary->criteria, json_text(record->arena, name));
        for (; item->criterion_count <= criterion; item->criterion_count++)
            VEC_PUSH(side->marks, (Mark){NAN, TRI_NULL});
        side->marks.items[item->first + criterion] =
            (Mark){json_number(json_get(json_value(name), "weighted_mean_score")),
                   json_tri(json_get(json_value(name), "passed"))};
    }
}

void side_add(Side *side, Vocabulary *vocabulary, const Record *record)
{
    const size_t endpoint = groups_place(&side->endpoints, record);
    if (endpoint == GROUP_NONE)
        return;
    if (endpoint == side->counts.len)
        VEC_PUSH(side->counts, (Counts){0});
    const Outcome outcome = outcome_of(record, NULL);
    outcome_require_stages(record, outcome);
    counts_add(&side->counts.items[endpoint], record, outcome);
    if (record->field[F_JURY_HASH])
        names_add(&side->juries, key_for(side, endpoint, json_raw(record->field[F_JURY_HASH])));

    side->key.len = 0;
    json_put_value(&side->key, vocabulary->by ? json_path(record->root, vocabulary->by) : NULL);
    SideCase item = {{outcome.score, outcome.passed},
                     outcome.why,
                     endpoint,
                     names_add(&vocabulary->slices, buf_str(&side->key)),
                     .input_hash = hash64(json_text(record->arena, record->field[F_INPUT]), 0)};
    item.rules_hash = hash64(json_raw(record->field[F_APPLIED_THRESHOLD]),
                             hash64(json_raw(record->field[F_WEIGHTS_HASH]), 0));
    add_marks(side, vocabulary, record, &item);
    if (!names_add_new(&side->keys, key_for(side, endpoint, record->id)))
        die_at(record->place, "case '%.*s' is repeated", STR_ARG(record->id));
    VEC_PUSH(side->cases, item);
}

Str side_id(const Side *side, size_t number)
{
    return case_key_id(names_at(&side->keys, number));
}

SideCase *side_find(Side *side, size_t endpoint, Str id)
{
    const size_t number = names_find(&side->keys, key_for(side, endpoint, id));
    return number == NAME_ABSENT ? NULL : &side->cases.items[number];
}

Mark side_mark(const Side *side, const SideCase *item, size_t criterion)
{
    return criterion < item->criterion_count ? side->marks.items[item->first + criterion]
                                             : (Mark){NAN, TRI_NULL};
}

bool side_juries_within(const Side *side, size_t endpoint, Side *other, size_t other_endpoint)
{
    for (size_t i = 0; names_count(&other->juries) && i < names_count(&side->juries); i++) {
        const Str key = names_at(&side->juries, i), jury = case_key_id(key);
        case_key(&other->key, side->endpoints.list.items[endpoint].endpoint_alias, jury);
        if (str_eq(key, buf_str(&other->key)) &&
            names_find(&other->juries, key_for(other, other_endpoint, jury)) == NAME_ABSENT)
            return false;
    }
    return true;
}

void side_release(Side *side)
{
    groups_release(&side->endpoints);
    VEC_RELEASE(side->counts);
    names_release(&side->keys);
    VEC_RELEASE(side->cases);
    VEC_RELEASE(side->marks);
    names_release(&side->juries);
    buf_release(&side->key);
}
