#!/usr/bin/env bats
# What users have stored must open in every later release. Add to these; never change them.
load helpers

@test "a label of release 0.1.0 still fits its case" {
    # The hash is XXH3-64 of the response, seeded with that of the input, as Python's xxhash gives it.
    echo '{"id":"1","endpoint_alias":"a","hash":"1ad3ed0ac9f9f9c0","label":true,"label_sampling":"random","population":1}' >labels
    run -0 oj-estimate --labels labels <<<'{"id":"1","endpoint_alias":"a","input":"Why?","response":"Because.","passed":false}'
    holds '.n_labeled == 1 and .estimate == 1'
}

@test "a cache of format 1 still answers" {
    sqlite3 kept <<'EOF'
CREATE TABLE replies (key BLOB PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE batches (key BLOB PRIMARY KEY, value TEXT NOT NULL);
PRAGMA application_id = 1869243233; PRAGMA user_version = 1;
INSERT INTO replies VALUES (x'D5BA9E7A49EC0DD5D3374FF1342B39C3', '{"response":"Because.","fetch_metadata":{"stream":false}}'),
    (x'3203794517C1BE0B2311ED455015D327', '{"juror_name":"j","criterion_scores":{"a":4}}');
EOF
    echo '{"url": "http://127.0.0.1:1/agent"}' >agent.json
    echo '{"criteria": [{"name": "a"}], "jurors": [{"name": "j", "provider": "openai_compatible", "model_name": "m"}]}' >jury.json
    run -0 oj-judge -c jury.json --cache kept < <(oj-fetch -e agent.json --cache kept <<<'{"id":"1","input":"Why?"}')
    holds '.response == "Because." and .juror_scores[0].criterion_scores.a == 4'
}
