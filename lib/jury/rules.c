#include "jury/rules.h"

#include "record/outcome.h"

#include <math.h>

static const char INVALID[] = "invalid_case";

static Problem add_profile(const Jury *jury, const Record *record, const Json *id, Rules *rules)
{
    const Profile *profile = jury_profile(jury, json_text(record->arena, id));
    if (!profile)
        return (Problem){"unknown_profile",
                         arena_printf(record->arena, "the config has no assertion profile %.*s",
                                      STR_ARG(json_raw(id)))};
    for (size_t i = 0; i < rules->profile_count; i++)
        if (rules->profiles[i] == profile)
            return (Problem){0};
    rules->profiles[rules->profile_count++] = profile;
    return (Problem){0};
}

static Problem find_profiles(const Jury *jury, const Record *record, Rules *rules)
{
    const Json *ids = record->field[F_ASSERTION_PROFILE_IDS];
    ids = ids ? ids : record->field[F_ASSERTION_PROFILE_ID];
    if (!ids)
        return (Problem){0};
    rules->profiles = arena_alloc(record->arena, json_count(ids) + 1, sizeof *rules->profiles);
    if (ids->type != JSON_ARRAY)
        return add_profile(jury, record, ids, rules);
    JSON_EACH (id, ids) {
        const Problem problem = add_profile(jury, record, id, rules);
        if (problem.code)
            return problem;
    }
    return (Problem){0};
}

/* False if the case's own value is not a number up to `top`. */
static bool choose_threshold(double *chosen, const Json *own, double of_profile, double top)
{
    if (own)
        *chosen = json_number(own);
    else if (!isnan(of_profile))
        *chosen = of_profile;
    return !own || (*chosen >= 0 && *chosen <= top);
}

Problem rules_of(const Jury *jury, const Record *record, Rules *rules)
{
    *rules = (Rules){.thresholds = jury->policy};
    const Problem problem = find_profiles(jury, record, rules);
    const Json *own_checks = record->field[F_ASSERTIONS];
    rules->has_checks = jury->global_checks.len || rules->profile_count ||
                        (own_checks && (own_checks->type != JSON_ARRAY || own_checks->count));
    const Thresholds profile =
        rules->profile_count == 1 ? rules->profiles[0]->thresholds : (Thresholds){NAN, NAN};
    Thresholds *chosen = &rules->thresholds;
    if (!choose_threshold(&chosen->assertion, record->field[F_ASSERTION_THRESHOLD],
                          profile.assertion, 1))
        return (Problem){INVALID, STR("assertion_threshold must be a number from 0 to 1")};
    if (!choose_threshold(&chosen->quality, record->field[F_QUALITY_THRESHOLD], profile.quality,
                          jury->score_scale))
        return (Problem){INVALID, arena_printf(record->arena,
                                               "quality_threshold must be a number from 0 to %d",
                                               jury->score_scale)};
    return problem;
}

Half rules_recorded_quality(const Jury *jury, const Record *record, const Rules *rules)
{
    if (!record->field[F_COMPOSITE_SCORE])
        return (Half){.pending = jury->has_floor || !isnan(rules->thresholds.quality)};
    const Tri passed = json_tri(record->field[F_QUALITY_PASSED]);
    bool decisive = passed != TRI_NULL || record->field[F_APPLIED_THRESHOLD];
    JSON_EACH_KEY (name, decisive ? NULL : record->field[F_CRITERIA_EVALUATIONS])
        decisive = decisive || json_get(json_value(name), "floor");
    return (Half){false, decisive, passed};
}

Half rules_recorded_assertions(const Record *record, const Rules *rules)
{
    const Json *results = record->field[F_ASSERTION_RESULTS];
    if (!results)
        return (Half){.pending = rules->has_checks};
    const Tri passed = tri_and(json_tri(record->field[F_ASSERTIONS_PASSED]),
                               json_tri(record->field[F_ASSERTION_THRESHOLD_MET]));
    bool decisive =
        passed == TRI_FALSE || (json_count(results) && !isnan(rules->thresholds.assertion));
    JSON_EACH (result, results)
        decisive = decisive || json_tri(json_get(result, "required")) == TRI_TRUE;
    return (Half){false, decisive, passed};
}

bool rules_open_record(Buf *out, const Record *record, Stage stage, FieldSet own, Problem problem)
{
    const bool foreign = record->field[F_ERROR] && record_error_stage(record) != stage;
    const bool replaced = !foreign && (problem.code || record->field[F_ERROR]);
    record_splice(out, record, own | FIELDS_VERDICT | (replaced ? FIELD(F_ERROR) : 0));
    if (problem.code && !foreign)
        record_add_error(out, stage, problem);
    return foreign || problem.code;
}

void rules_add_verdict(Buf *out, bool error, Half quality, Half assertions)
{
    const Tri passed = tri_and(quality.decisive ? quality.passed : TRI_TRUE,
                               assertions.decisive ? assertions.passed : TRI_TRUE);
    const NoVerdict why = passed == TRI_FALSE                       ? HAS_VERDICT
                          : error                                   ? NO_VERDICT_ERROR
                          : assertions.pending                      ? NO_VERDICT_NEEDS_ASSERT
                          : quality.pending                         ? NO_VERDICT_NEEDS_AGGREGATE
                          : passed == TRI_NULL                      ? NO_VERDICT_UNDECIDED
                          : quality.decisive || assertions.decisive ? HAS_VERDICT
                                                                    : NO_VERDICT_NOTHING_TO_CHECK;
    json_add_tri(out, "passed", why == HAS_VERDICT ? passed : TRI_NULL);
    if (why != HAS_VERDICT)
        json_add_cstr(out, "no_verdict", no_verdict_name(why));
}
