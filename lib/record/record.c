#include "record/record.h"

#include "base/hash.h"
#include "base/secret.h"

void record_init(Record *record, const Json *root, Place place, Arena *arena)
{
    uint8_t *members = arena_alloc(arena, root->count, 1);
    *record = (Record){.root = root, .members = members, .place = place, .arena = arena};
    JSON_EACH_KEY (key, root) {
        const Field field = field_named(json_text(arena, key));
        *members++ = (uint8_t)field;
        if (field != F_OTHER)
            record->field[field] = json_present(json_value(key)) ? json_value(key) : NULL;
    }
    if (!record->field[F_INPUT])
        record->field[F_INPUT] = record->field[F_PROMPT];
    /* Logs often have a field that says there was no error. */
    if (json_type(record->field[F_ERROR]) == JSON_FALSE || json_is(record->field[F_ERROR], ""))
        record->field[F_ERROR] = NULL;
    record->id = json_text(arena, record->field[record->field[F_ID] ? F_ID : F_CASE_ID]);
}

void record_keep(Record *copy, const Record *record, Arena *arena)
{
    record_init(copy, json_keep(arena, record->root), record->place, arena);
    copy->id = arena_copy(arena, record->id);
    copy->id_made = record->id_made;
    copy->unreadable = record->unreadable;
}

uint64_t record_text_hash(const Record *record)
{
    const uint64_t input = hash64(json_text(record->arena, record->field[F_INPUT]), 0);
    return hash64(json_text(record->arena, record->field[F_RESPONSE]), input);
}

void record_make_id(Record *record, IdMaker *maker)
{
    const uint64_t hash = record_text_hash(record);
    const size_t number = names_add(&maker->hashes, (Str){(const char *)&hash, sizeof hash});
    if (number == maker->counts.len)
        VEC_PUSH(maker->counts, 0);
    Buf id = {0};
    hash_put(&id, hash);
    if (++maker->counts.items[number] > 1) {
        buf_putc(&id, '-');
        json_put_number(&id, (double)maker->counts.items[number]);
    }
    record->id = arena_copy(record->arena, buf_str(&id));
    record->id_made = true;
    buf_release(&id);
}

void id_maker_release(IdMaker *maker)
{
    names_release(&maker->hashes);
    VEC_RELEASE(maker->counts);
}

void case_key(Buf *key, const Json *endpoint_alias, Str id)
{
    key->len = 0;
    json_put_text(key, endpoint_alias);
    case_key_finish(key, id);
}

void case_key_finish(Buf *key, Str id)
{
    buf_putc(key, '\xFF'); /* never part of UTF-8 */
    buf_add(key, id);
}

Str case_key_id(Str key)
{
    str_cut(&key, '\xFF');
    return key;
}

size_t record_trial(const Record *record)
{
    const double trial = json_number(record->field[F_TRIAL]);
    return trial >= 1 && trial <= UINT32_MAX ? (size_t)trial : 1;
}

bool record_is_run_level(const Record *record)
{
    static const char *const kinds[] = {"summary", "estimate", "synth", "comparison",
                                        "calibration"};
    for (size_t i = 0; record->field[F_KIND] && !record->field[F_INPUT] && i < COUNT_OF(kinds); i++)
        if (json_is(record->field[F_KIND], kinds[i]))
            return true;
    return false;
}

static const char *const STAGE_NAMES[] = {NULL, "input", "fetch", "judge", "assert", "aggregate"};

Stage record_error_stage(const Record *record)
{
    const Json *error = record->field[F_ERROR];
    for (Stage stage = STAGE_FETCH; error && stage < COUNT_OF(STAGE_NAMES); stage++)
        if (json_is(json_get(error, "stage"), STAGE_NAMES[stage]))
            return stage;
    return error ? STAGE_INPUT : STAGE_NONE;
}

bool record_failed_before(const Record *record, Stage stage)
{
    return record->field[F_ERROR] && record_error_stage(record) < stage;
}

void record_splice(Buf *out, const Record *record, FieldSet drop)
{
    buf_putc(out, '{');
    if (record->id_made) {
        json_add_string(out, "id", record->id);
        drop |= FIELD(F_ID);
    }
    const uint8_t *member = record->members;
    Str kept = {0}; /* neighbouring members go in one piece */
    JSON_EACH_KEY (key, record->root) {
        if (!(drop & FIELD(*member++))) {
            kept.ptr = kept.len ? kept.ptr : key->ptr;
            kept.len = (size_t)(json_value(key)->ptr - kept.ptr) + json_value(key)->len;
        } else if (kept.len) {
            json_add_raw(out, NULL, kept);
            kept.len = 0;
        }
    }
    if (kept.len)
        json_add_raw(out, NULL, kept);
}

void record_put(Buf *out, const Record *record)
{
    buf_add(out, json_raw(record->root));
    buf_putc(out, '\n');
}

void record_put_readable(Buf *out, const Json *value)
{
    if (json_type(value) != JSON_ARRAY)
        json_put_text(out, value);
    JSON_EACH (item, value) {
        const bool message =
            item->count == 2 && json_get(item, "role") && json_get(item, "content");
        buf_puts(out, item == value + 1 ? "" : "\n\n");
        json_put_text(out, message ? json_get(item, "role") : NULL);
        buf_puts(out, message ? ": " : "");
        json_put_text(out, message ? json_get(item, "content") : item);
    }
}

void record_add_message(Buf *out, const char *key, Str message)
{
    Buf clean = {0};
    buf_add(&clean, message);
    secret_hide(&clean, 0, SECRETS_ALL);
    json_add_string(out, key, buf_str(&clean));
    buf_release(&clean);
}

void record_add_error(Buf *out, Stage stage, Problem problem)
{
    json_open(out, "error", '{');
    json_add_cstr(out, "stage", STAGE_NAMES[stage]);
    json_add_cstr(out, "code", problem.code);
    record_add_message(out, "message", problem.message);
    json_close(out, '}');
}

const Json *record_list_of(Str records, const char *kind, Arena *arena)
{
    JsonDoc doc = {0};
    Buf text = {0};
    buf_putc(&text, '[');
    while (records.len) {
        const Str line = str_cut(&records, '\n');
        if (!kind || json_is(json_get(json_parse(&doc, line), "kind"), kind))
            json_add_raw(&text, NULL, line);
    }
    buf_putc(&text, ']');
    const Json *list = json_keep(arena, json_parse(&doc, buf_str(&text)));
    if (!list)
        die("too many records to show: %s", doc.error);
    json_release(&doc);
    buf_release(&text);
    return list;
}
