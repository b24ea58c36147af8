#include "base/limit.h"
#include "net/fetch.h"
#include "record/source.h"

#include <math.h>

static const Command COMMAND = {"oj-fetch", "-e FILE | --exec COMMAND [OPTION]... [FILE]...",
                                "Add the agent's response to each case."};

static Endpoints load_endpoints(const char *path, const char *encoding, Arena *arena)
{
    Schema schema = {.arena = arena, .file = path};
    const Str text = source_read_file(arena, path, encoding);
    const Node root = schema_parse(&schema, text);
    const Endpoints endpoints = endpoints_read(&root);
    schema_settle(&schema, path, text);
    return endpoints;
}

int main(int argc, char **argv)
{
    FetchOptions fetch = {.max_retries = 3};
    FlowOptions flow = FLOW_DEFAULTS;
    const char *config = NULL, *encoding = NULL, *alias = "exec";
    const Option options[] = {
        OPTION_TEXT('e', "endpoints-config", "FILE", &fetch.source.file, "the agent's endpoints"),
        OPTION_TEXT(0, "exec", "COMMAND", &fetch.command, "ask this local program instead"),
        OPTION_TEXT(0, "alias", "NAME", &alias, "the endpoint_alias for --exec (default exec)"),
        OPTION_FLAG(0, "allow-case-endpoints", &fetch.allow_case_endpoints,
                    "use a case's own endpoints"),
        OPTION_TEXT('c', "config", "FILE", &config,
                    "the jury config, for num_trials (default $OJ_CONFIG)"),
        OPTION_INTEGER(0, "trials", "N", &fetch.trials, 1, LIMIT_TRIALS,
                       "ask N times for each case"),
        OPTION_INTEGER(0, "retries", "N", &fetch.max_retries, 0, 100,
                       "tries after the first (default 3)"),
        OPTION_FLAG(0, "retry-all", &fetch.retry_all, "also retry where the agent may have acted"),
        FLOW_OPTIONS(&flow),
        OPTION_ENCODING(&encoding),
        OPTION_END,
    };
    const Operands files = options_parse(&COMMAND, options, argc, argv);
    if (fetch.command && fetch.source.file)
        die("give -e or --exec, not both");
    if (!fetch.command && !fetch.source.file && !fetch.allow_case_endpoints)
        die("no agent to ask; give -e FILE or --exec COMMAND, or --allow-case-endpoints if you "
            "trust the endpoints in the dataset");
    Jury jury;
    jury_load(&jury, config, encoding, JURY_OPTIONAL, false);
    fetch.trials = fetch.trials ? fetch.trials : jury.num_trials;

    const Endpoint local = {.alias = str_of(alias), .timeout = 60};
    if (fetch.command)
        fetch.endpoints = (Endpoints){&local, 1};
    else if (fetch.source.file)
        fetch.endpoints = load_endpoints(fetch.source.file, encoding, &jury.arena);
    const Status status = fetch_run(&fetch, &flow, files);
    jury_release(&jury);
    return (int)status;
}
