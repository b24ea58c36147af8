#include "net/ask.h"

#include "base/secret.h"
#include "jury/prompt.h"
#include "jury/reply.h"
#include "net/batch.h"
#include "net/completion.h"

#include <math.h>

Digest ask_key(const Seat *seat, const Record *record, Str case_text)
{
    return hash128(case_text, seat->identity + record_trial(record));
}

/* The link that points to the ask under way with this key, or the NULL at the end of its bucket. */
static Ask **find_under_way(Court *court, Digest key)
{
    Ask **link = &court->under_way[(key.bytes[0] << 8 | key.bytes[1]) % ASK_BUCKETS];
    while (*link && memcmp(&(*link)->key, &key, sizeof key) != 0)
        link = &(*link)->next_in_bucket;
    return link;
}

static void settle(Ask *ask)
{
    Court *court = ask->court;
    call_release(&ask->call);
    Ask **link = find_under_way(court, ask->key);
    if (*link == ask)
        *link = ask->next_in_bucket;
    for (Ask *twin = ask->twin; twin; twin = twin->twin) {
        twin->entry = arena_copy(&twin->job->arena, ask->entry);
        twin->cached = true;
        twin->failure = ask->failure;
        twin->failure.problem.message = arena_copy(&twin->job->arena, ask->failure.problem.message);
        twin->told = true;
        court->settled(twin);
    }
    court->settled(ask);
}

static void fail(Ask *ask, Failure failure, bool told)
{
    ask->failure = failure;
    ask->told = told;
    settle(ask);
}

static void send_ask(Ask *ask)
{
    if (ask->court->batcher)
        batcher_add(ask->court->batcher, &ask->call, ask->seat, ask->key);
    else
        pool_submit(ask->court->flow.pool, &ask->call, 0);
}

static Readiness prepare(Call *call)
{
    Ask *ask = (Ask *)call;
    Court *court = ask->court;
    if (ask->seat->stopped.problem.code) {
        fail(ask, ask->seat->stopped, true);
        return CALL_DROPPED;
    }
    seat_put_request(&call->body, ask->seat, ask->question);
    ask->sent_with = ask->seat->quirks;
    ask->request_bytes = call->body.len;
    const bool was_exhausted = court->budget.exhausted;
    const Readiness readiness =
        budget_admit(&court->budget, ask->seat, court->jury, call->body.len, &ask->held);
    ask->admitted = readiness == CALL_GO;
    if (readiness == CALL_DROPPED) {
        if (!was_exhausted)
            complain("the budget is used up after %ld calls; the remaining records are marked "
                     "over_budget%s",
                     court->budget.calls,
                     court->flow.cache ? "" : "; with --cache, a rerun would go on from here");
        fail(ask,
             failure_local(
                 (Problem){"over_budget", STR("not asked: --max-calls or --max-cost was reached")}),
             true);
    }
    return readiness;
}

static void keep_entry(Ask *ask, const Ballot *ballot, const Json *body)
{
    Court *court = ask->court;
    const Jury *jury = court->jury;
    Buf *out = &court->entry, *text = &court->text;
    out->len = 0;
    buf_putc(out, '{');
    json_add_string(out, "juror_name", ask->seat->juror->name);
    json_open(out, "criterion_scores", '{');
    for (size_t c = 0; c < jury->criterion_count; c++) {
        json_add_name(out, jury->criteria[c].name);
        json_put_number(out, ballot->scores[c]);
    }
    json_close(out, '}');
    json_open(out, "criterion_explanations", '{');
    for (size_t c = 0; c < jury->criterion_count; c++) {
        text->len = 0;
        buf_add(text, ballot->explanations[c]);
        secret_hide(text, 0, SECRETS_LONG);
        json_add_name(out, jury->criteria[c].name);
        json_put_string(out, buf_str(text));
    }
    json_close(out, '}');
    text->len = 0;
    json_put_text(text, json_get(body, "model"));
    secret_hide(text, 0, SECRETS_LONG);
    json_add_string(out, "model", text->len ? buf_str(text) : ask->seat->juror->provider.model);
    json_add_number(out, "latency_ms", round(1000 * ask->call.latency));
    usage_put(out, ask->usage);
    buf_putc(out, '}');
    ask->entry = arena_copy(&ask->job->arena, buf_str(out));
    cache_put(court->flow.cache, CACHE_REPLIES, ask->key, ask->entry);
}

static void book(Ask *ask, const Json *body)
{
    Court *court = ask->court;
    const Call *call = &ask->call;
    Usage usage = usage_read(json_get(body, "usage"));
    usage_set_cost(&usage, &ask->seat->juror->provider, court->batcher != NULL);
    usage_add(&ask->usage, usage);
    usage_add(&court->flow.spent, usage);
    if (ask->admitted) /* not so for a batch that an earlier run submitted */
        budget_settle(&court->budget, ask->seat, ask->request_bytes, ask->held, usage,
                      call->sent && call->status < 300);
    ask->admitted = false;
}

static void recover(Ask *ask, Failure failure)
{
    Court *court = ask->court;
    Seat *seat = ask->seat;
    const int max_retries = court->jury->max_retries;
    if (seat_adapt(seat, &failure, ask->sent_with)) {
        send_ask(ask);
        return;
    }
    if (failure.reach == FAILS_TARGET) {
        seat_stop(seat, failure);
    } else if (!court->batcher) {
        if (pool_retry(court->flow.pool, &ask->call, &failure, max_retries, &ask->job->arena))
            return;
    } else if (failure.reach != FAILS_CALL && ask->call.retries++ < max_retries) {
        send_ask(ask);
        return;
    }
    fail(ask, failure, failure.reach == FAILS_TARGET);
}

/* The provider did its part, but the reply is no verdict. */
static void ask_again(Ask *ask, Failure failure)
{
    Court *court = ask->court;
    const Str code = str_of(failure.problem.code);
    if (str_is(code, "content_filter") || ask->call.retries++ >= court->jury->max_retries) {
        failure.problem.message = arena_printf(&ask->job->arena, "unusable reply: %.*s",
                                               STR_ARG(failure.problem.message));
        fail(ask, failure, false);
        return;
    }
    court->text.len = court->entry.len = 0;
    prompt_put_correction(&court->text, court->jury, failure.problem.message);
    json_put_escaped(&court->entry, buf_str(&court->text));
    ask->question.correction = arena_copy(&ask->job->arena, buf_str(&court->entry));
    ask->question.more_room = ask->question.more_room || str_is(code, "truncated");
    send_ask(ask);
}

static void finish(Call *call)
{
    Ask *ask = (Ask *)call;
    Court *court = ask->court;
    Arena *arena = &ask->job->arena;
    const Json *body = json_parse(&court->doc, buf_str(&call->reply));
    book(ask, body);
    Failure failure = failure_of(call, body, arena);
    bool delivered = !failure.problem.code;
    if (delivered) {
        court->text.len = 0;
        failure.problem =
            completion_put_text(&court->text, ask->seat->juror->provider.protocol, body);
        const Str code = str_of(failure.problem.code);
        delivered = !str_is(code, "invalid_reply") && !str_is(code, "server_error");
        failure.reach = FAILS_TRY;
    }
    Ballot ballot;
    if (!failure.problem.code)
        failure.problem =
            reply_read(court->jury, buf_str(&court->text), &ask->job->record, arena, &ballot);
    if (!failure.problem.code)
        keep_entry(ask, &ballot, body);
    call_release(call);

    if (!failure.problem.code)
        settle(ask);
    else if (delivered)
        ask_again(ask, failure);
    else
        recover(ask, failure);
}

void ask_begin(Ask *ask)
{
    static const CallOps ops = {prepare, NULL, finish};
    Court *court = ask->court;
    ask->call = (Call){.target = &ask->seat->target, .ops = &ops};
    if (court->flow.cache || court->batcher) {
        ask->key = ask_key(ask->seat, &ask->job->record, ask->question.case_text);
        ask->entry = cache_get(court->flow.cache, CACHE_REPLIES, ask->key, &ask->job->arena);
        ask->cached =
            str_starts(ask->entry, STR("{\"juror_name\"")) && str_ends(ask->entry, STR("}"));
        if (ask->cached) {
            court->settled(ask);
            return;
        }
        ask->entry = (Str){0};
        Ask **link = find_under_way(court, ask->key);
        if (*link) {
            ask->twin = (*link)->twin;
            (*link)->twin = ask;
            return;
        }
        *link = ask;
    }
    send_ask(ask);
}

void court_release(Court *court)
{
    json_release(&court->doc);
    buf_release(&court->text);
    buf_release(&court->entry);
}
