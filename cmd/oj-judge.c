#include "net/plan.h"

#include <math.h>

static const Command COMMAND = {"oj-judge", "[OPTION]... [FILE]...",
                                "Add each juror's scores to each response."};

int main(int argc, char **argv)
{
    Jury jury;
    JudgeOptions judge = {.jury = &jury, .poll_seconds = 60, .max_calls = -1, .max_cost = NAN};
    FlowOptions flow = FLOW_DEFAULTS;
    const char *config = NULL, *encoding = NULL;
    double threshold = NAN;
    bool dry_run = false, print_requests = false;
    const Option options[] = {
        OPTION_CONFIG(&config),
        FLOW_OPTIONS(&flow),
        OPTION_ONLY(&flow.tally.only),
        OPTION_FLAG(0, "until-decided", &judge.until_decided,
                    "skip jurors that could not change the verdict"),
        OPTION_THRESHOLD(&threshold),
        OPTION_FLAG(0, "batch", &judge.batch, "use the providers' batch interfaces, at half price"),
        OPTION_NUMBER(0, "poll", "SECONDS", &judge.poll_seconds, 0.01, 3600,
                      "the longest pause between looks at a batch"),
        OPTION_INTEGER(0, "max-calls", "N", &judge.max_calls, 0, 1e15, "make at most N calls"),
        OPTION_NUMBER(0, "max-cost", "X", &judge.max_cost, 0, 1e9,
                      "start no call that would take the cost past X"),
        OPTION_FLAG(0, "dry-run", &dry_run, "make no calls; count calls, tokens and cost"),
        OPTION_FLAG(0, "print-requests", &print_requests,
                    "make no calls; write the request bodies"),
        OPTION_ENCODING(&encoding),
        OPTION_END,
    };
    const Operands files = options_parse(&COMMAND, options, argc, argv);
    jury_load(&jury, config, encoding, JURY_PANEL, true);
    jury_set_threshold(&jury, threshold);
    flow.cache_path = flow.cache_path ? flow.cache_path : getenv("OJ_CACHE");
    if (!str_of(flow.cache_path).len)
        flow.cache_path = NULL;
    if (judge.batch && !flow.cache_path && !dry_run && !print_requests)
        notice("without --cache, a run that is stopped cannot attach to its batches again");

    const Status status = dry_run || print_requests ? plan_run(&judge, &flow, print_requests, files)
                                                    : judge_run(&judge, &flow, files);
    jury_release(&jury);
    return (int)status;
}
