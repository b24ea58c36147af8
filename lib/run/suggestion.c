#include "run/suggestion.h"

#include "base/secret.h"

Fit suggestion_fit(const Panel *panel)
{
    Setting present = panel_setting(panel);
    /* The threshold that the run was judged by may have come from --threshold. */
    for (size_t g = 0; g < panel->members.len; g++)
        for (size_t i = 0; i < panel->members.items[g]->cases.len; i++)
            if (!panel->members.items[g]->cases.items[i].own_threshold)
                present.threshold = panel->members.items[g]->cases.items[i].threshold;
    Arena arena = {0};
    FitCase *cases;
    const size_t count = panel_fit_cases(panel, 0, panel->members.len, false, &arena, &cases);
    const Fit fit = fit_setting(&present, cases, count);
    arena_release(&arena);
    return fit;
}

/* Text in place of `old`, a part of the config that may be empty. */
typedef struct {
    Str old, text;
} Edit;

typedef struct {
    VEC(Edit) list;
    Arena arena;
} Edits;

static void set_member(Edits *edits, const Json *object, const char *key, Str value)
{
    const Json *old = json_get(object, key);
    if (old) {
        VEC_PUSH(edits->list, (Edit){json_raw(old), value});
        return;
    }
    const Str inside = str_trim((Str){object->ptr + 1, object->len - 2});
    const Str text =
        arena_printf(&edits->arena, "%s\"%s\": %.*s", inside.len ? ", " : "", key, STR_ARG(value));
    VEC_PUSH(edits->list,
             (Edit){{inside.len ? inside.ptr + inside.len : object->ptr + 1, 0}, text});
}

static void set_weights(Edits *edits, const Jury *jury, const Setting *setting)
{
    size_t j = 0;
    JSON_EACH (juror, json_get(jury->root, "jurors"))
        set_member(edits, juror, "weight",
                   arena_printf(&edits->arena, "%.10g", setting->weights[j++]));
}

static void set_threshold(Edits *edits, const Jury *jury, const Setting *setting)
{
    const Json *policy = json_get(jury->root, "assertion_policy");
    if (isnan(setting->threshold) || setting->threshold == jury->policy.quality)
        return;
    if (json_type(policy) == JSON_OBJECT)
        set_member(edits, policy, "quality_threshold",
                   arena_printf(&edits->arena, "%.10g", setting->threshold));
    else
        set_member(
            edits, jury->root, "assertion_policy",
            arena_printf(&edits->arena, "{\"quality_threshold\": %.10g}", setting->threshold));
}

static void hide_credential(Edits *edits, const Json *value, size_t *hidden)
{
    if (json_type(value) != JSON_STRING || value->len < SECRET_LONG + 2 ||
        str_has(json_raw(value), STR("${")))
        return;
    const Str text = arena_printf(&edits->arena, "\"${OJ_KEY_%zu}\"", ++*hidden);
    VEC_PUSH(edits->list, (Edit){json_raw(value), text});
    complain("a value that holds a key is not copied from the config; set OJ_KEY_%zu to it",
             *hidden);
}

static bool url_has_credential(Str url)
{
    const Str address = str_cut(&url, '?');
    bool found = str_has(address, STR("@"));
    while (url.len)
        found = secret_is_parameter(str_cut(&url, '&')) || found;
    return found;
}

static void hide_credentials(Edits *edits, const Json *provider, size_t *hidden)
{
    if (url_has_credential(json_text(&edits->arena, json_get(provider, "base_url"))))
        hide_credential(edits, json_get(provider, "base_url"), hidden);
    hide_credential(edits, json_get(provider, "api_key"), hidden);
    JSON_EACH_KEY (name, json_get(provider, "headers"))
        if (secret_is_named(json_raw(name)))
            hide_credential(edits, json_value(name), hidden);
}

static int by_position(const void *a, const void *b)
{
    const char *one = ((const Edit *)a)->old.ptr, *other = ((const Edit *)b)->old.ptr;
    return (one > other) - (one < other);
}

void suggestion_put_config(Buf *out, const Jury *jury, const Fit *fit)
{
    Edits edits = {0};
    if (fit->changed)
        set_weights(&edits, jury, &fit->setting);
    set_threshold(&edits, jury, &fit->setting);
    size_t hidden = 0;
    hide_credentials(&edits, json_get(jury->root, "llm_provider"), &hidden);
    JSON_EACH (juror, json_get(jury->root, "jurors"))
        hide_credentials(&edits, juror, &hidden);
    if (edits.list.len)
        qsort(edits.list.items, edits.list.len, sizeof(Edit), by_position);
    Str rest = jury->text;
    for (size_t i = 0; i < edits.list.len; i++) {
        const Edit *edit = &edits.list.items[i];
        const size_t before = (size_t)(edit->old.ptr - rest.ptr);
        buf_add(out, str_head(rest, before));
        buf_add(out, edit->text);
        rest = str_from(rest, before + edit->old.len);
    }
    buf_add(out, rest);
    VEC_RELEASE(edits.list);
    arena_release(&edits.arena);
}
