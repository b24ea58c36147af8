#include "run/comparison.h"

#include "run/figures.h"

/* Paired figures for the whole case, or for one criterion. */
typedef struct {
    Moments score_change, pass_change;
    Moments base_score, new_score;
    size_t base_passed, new_passed, gained, lost;
    bool decided;
} Change;

typedef enum {
    TO_FAIL,
    TO_PASS,
    ONLY_BASE,
    ONLY_NEW,
    UNSCORED_BASE,
    UNSCORED_NEW,
    ID_LISTS
} IdList;

typedef struct {
    Change whole, *criteria;
    Buf ids[ID_LISTS];
    size_t inputs_changed, rules_changed, scores_lost;
    bool used;
} Slice;

/* Two endpoints that are being compared. The new run may lack its one. */
typedef struct {
    Side *base, *next;
    size_t base_endpoint, new_endpoint;
    const Vocabulary *vocabulary;
    double level;
    Slice *slices;
    bool verdicts_comparable, scores_comparable, same_jury;
    double span; /* of the scale */
} Match;

static void add_pair(Change *change, Mark base, Mark next)
{
    const bool before = base.passed == TRI_TRUE, after = next.passed == TRI_TRUE;
    moments_add(&change->pass_change, after - before);
    change->base_passed += before;
    change->new_passed += after;
    change->gained += after && !before;
    change->lost += before && !after;
    change->decided = change->decided || base.passed != TRI_NULL || next.passed != TRI_NULL;
    if (!isnan(next.score - base.score)) {
        moments_add(&change->score_change, next.score - base.score);
        moments_add(&change->base_score, base.score);
        moments_add(&change->new_score, next.score);
    }
}

static Slice *slice_of(const Match *match, const SideCase *item)
{
    Slice *slice = &match->slices[item->slice];
    if (!slice->used)
        slice->criteria =
            mem_alloc(names_count(&match->vocabulary->criteria), sizeof *slice->criteria);
    slice->used = true;
    return slice;
}

static void pair_case(const Match *match, const SideCase *base, Str id)
{
    Slice *slice = slice_of(match, base);
    SideCase *next =
        match->new_endpoint == GROUP_NONE ? NULL : side_find(match->next, match->new_endpoint, id);
    if (!next) {
        json_add_string(&slice->ids[ONLY_BASE], NULL, id);
        return;
    }
    next->paired = true;
    add_pair(&slice->whole, base->mark, next->mark);
    for (size_t c = 0; c < names_count(&match->vocabulary->criteria); c++)
        add_pair(&slice->criteria[c], side_mark(match->base, base, c),
                 side_mark(match->next, next, c));
    const bool before = base->mark.passed == TRI_TRUE, after = next->mark.passed == TRI_TRUE;
    if (before != after && match->verdicts_comparable)
        json_add_string(&slice->ids[after ? TO_PASS : TO_FAIL], NULL, id);
    if (no_verdict_is_fault(base->why))
        json_add_string(&slice->ids[UNSCORED_BASE], NULL, id);
    if (no_verdict_is_fault(next->why))
        json_add_string(&slice->ids[UNSCORED_NEW], NULL, id);
    /* Without verdicts, nothing else would count a crash against the new run. */
    const bool has_verdict = match->verdicts_comparable && base->mark.passed != TRI_NULL;
    slice->scores_lost += !has_verdict && isnan(next->mark.score) && !isnan(base->mark.score) &&
                          !no_verdict_is_fault(base->why);
    slice->rules_changed +=
        base->rules_hash != next->rules_hash && !isnan(next->mark.score - base->mark.score);
    slice->inputs_changed += base->input_hash != next->input_hash;
}

static void add_change(Buf *out, const Match *match, const Change *change)
{
    const double pairs = (double)change->pass_change.count;
    const bool rates = match->verdicts_comparable && change->decided,
               scores = match->scores_comparable;
    figures_add_interval(out, "pass_rate_difference",
                         rates ? mean_interval(&change->pass_change, -1, 1, match->level)
                               : NO_INTERVAL);
    figures_add_interval(out, "score_difference",
                         scores
                             ? difference_interval(&change->score_change, match->span, match->level)
                             : NO_INTERVAL);
    json_add_number(out, "mcnemar_p", rates ? mcnemar_p(change->gained, change->lost) : NAN);
    json_add_number(out, "base_pass_rate", rates ? (double)change->base_passed / pairs : NAN);
    json_add_number(out, "new_pass_rate", rates ? (double)change->new_passed / pairs : NAN);
    json_add_number(out, "base_score", scores ? moments_mean(&change->base_score) : NAN);
    json_add_number(out, "new_score", scores ? moments_mean(&change->new_score) : NAN);
}

static void add_notes(Buf *out, const Match *match, const Slice *slice)
{
    const bool paired = match->new_endpoint != GROUP_NONE;
    const Counts *base = &match->base->counts.items[match->base_endpoint];
    const Counts *next = paired ? &match->next->counts.items[match->new_endpoint] : base;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {!match->same_jury, "the runs were judged by different juries, so the difference may be "
                            "the judges' and not the agent's"},
        {slice->rules_changed > 0,
         "the runs have different thresholds, floors or weights; aggregate both with one config"},
        {slice->inputs_changed > 0, "some cases have the same id but another input"},
        {base->partial || next->partial,
         "scores are not compared, since --until-decided left some of them partial"},
        {base->score_scale > 0 && next->score_scale > 0 && base->score_scale != next->score_scale,
         "scores are not compared, since the scales differ"},
        {counts_have_verdicts(base) != counts_have_verdicts(next),
         "pass rates are not compared, since one run had nothing to pass"},
    };
    json_open(out, "notes", '[');
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies)
            json_add_cstr(out, NULL, notes[i].text);
    json_close(out, ']');
}

static void put_slice(Buf *out, const Match *match, size_t number)
{
    static const char *const list_names[ID_LISTS] = {"flipped_to_fail",  "flipped_to_pass",
                                                     "only_in_base",     "only_in_new",
                                                     "unscored_in_base", "unscored_in_new"};
    const Slice *slice = &match->slices[number];
    const Vocabulary *vocabulary = match->vocabulary;
    figures_open_record(out, "comparison");
    json_add_value(out, "base",
                   match->base->endpoints.list.items[match->base_endpoint].endpoint_alias);
    json_add_value(out, "new",
                   match->new_endpoint == GROUP_NONE
                       ? NULL
                       : match->next->endpoints.list.items[match->new_endpoint].endpoint_alias);
    if (vocabulary->by) {
        json_add_cstr(out, "by", vocabulary->by);
        json_add_raw(out, "by_value", names_at(&vocabulary->slices, number));
    }
    json_add_count(out, "pairs", slice->whole.pass_change.count);
    json_add_number(out, "confidence_level", match->level);
    add_change(out, match, &slice->whole);
    json_add_bool(out, "same_jury", match->same_jury);
    json_add_count(out, "scores_lost", slice->scores_lost);
    json_open(out, "criteria", '[');
    for (size_t c = 0; c < names_count(&vocabulary->criteria); c++) {
        if (!slice->criteria[c].score_change.count)
            continue;
        json_open(out, NULL, '{');
        json_add_string(out, "criterion", names_at(&vocabulary->criteria, c));
        add_change(out, match, &slice->criteria[c]);
        json_close(out, '}');
    }
    json_close(out, ']');
    for (IdList list = 0; list < ID_LISTS; list++) {
        json_open(out, list_names[list], '[');
        buf_add(out, buf_str(&slice->ids[list]));
        json_close(out, ']');
    }
    add_notes(out, match, slice);
    buf_puts(out, "}\n");
}

static void judge_comparability(Match *match)
{
    match->same_jury = true;
    if (match->new_endpoint == GROUP_NONE)
        return;
    const Counts *base = &match->base->counts.items[match->base_endpoint],
                 *next = &match->next->counts.items[match->new_endpoint];
    match->verdicts_comparable = counts_have_verdicts(base) && counts_have_verdicts(next);
    match->scores_comparable =
        !base->partial && !next->partial && base->score_scale == next->score_scale;
    match->span =
        base->score_scale > 0 ? base->score_scale - fmin(base->score_min, next->score_min) : 0;
    match->same_jury =
        side_juries_within(match->base, match->base_endpoint, match->next, match->new_endpoint) &&
        side_juries_within(match->next, match->new_endpoint, match->base, match->base_endpoint);
}

static size_t put_match(Buf *out, Match *match)
{
    const size_t slices = names_count(&match->vocabulary->slices);
    match->slices = mem_alloc(slices, sizeof *match->slices);
    judge_comparability(match);
    for (size_t i = 0; i < match->base->cases.len; i++)
        if (match->base->cases.items[i].endpoint == match->base_endpoint)
            pair_case(match, &match->base->cases.items[i], side_id(match->base, i));
    for (size_t i = 0; i < match->next->cases.len; i++) {
        const SideCase *item = &match->next->cases.items[i];
        if (item->endpoint == match->new_endpoint && !item->paired)
            json_add_string(&slice_of(match, item)->ids[ONLY_NEW], NULL, side_id(match->next, i));
    }
    size_t pairs = 0;
    for (size_t i = 0; i < slices; i++) {
        Slice *slice = &match->slices[i];
        if (slice->used)
            put_slice(out, match, i);
        pairs += slice->whole.pass_change.count;
        free(slice->criteria);
        for (IdList list = 0; list < ID_LISTS; list++)
            buf_release(&slice->ids[list]);
    }
    free(match->slices);
    return pairs;
}

size_t comparison_put(Buf *out, Side *base, Side *next, const Vocabulary *vocabulary, double level)
{
    const bool one_each = base->counts.len == 1 && next->counts.len == 1;
    size_t pairs = 0;
    for (size_t b = 0; b < base->counts.len; b++) {
        Match match = {base, next, b, GROUP_NONE, vocabulary, .level = level};
        for (size_t n = 0; n < next->counts.len; n++)
            if (one_each || str_eq(json_raw(base->endpoints.list.items[b].endpoint_alias),
                                   json_raw(next->endpoints.list.items[n].endpoint_alias)))
                match.new_endpoint = n;
        pairs += put_match(out, &match);
    }
    return pairs;
}
