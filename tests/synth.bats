#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's variables
load helpers

@test "the grid is whole, and a point without a correction has nulls and a reason" {
    run -0 oj-synth --true-failure-rate 0.2 --tpr-range 0.5,1 --tnr-range 0.5,0.9 --n-points 3 --n-unlabeled 1000000 --seed 42
    holds_all 'map([.tpr, .tnr]) == [(0.5, 0.75, 1) as $p | (0.5, 0.7, 0.9) | [$p, .]]'
    holds '.kind == "synth" and .true_pass_rate == 0.8 and (.observed_pass_rate - 0.8 * .tpr - 0.2 * (1 - .tnr) | fabs < 0.003)'
    holds_all '(.[0] | .estimate == null and .lower == null and (.reason | contains("chance"))) and (.[8] | .lower < 0.8 and .upper > 0.8)'
}

@test "--output goes by extension" {
    for kind in json csv svg; do
        oj-synth --n-points 2 --output "out.$kind"
    done
    holds 'length == 4' out.json
    python3 -c 'import csv, xml.dom.minidom as x
assert [row["tpr"] for row in csv.DictReader(open("out.csv"))] == ["0.5", "0.5", "1", "1"]
assert len(x.parse("out.svg").getElementsByTagName("rect")) == 5'
    refused '.json, .csv, .svg' oj-synth --output out.txt
}

@test "intervals hold on a seeded part of the coverage grid" {
    for rate in 0.9 0.5 0.05; do
        for judge in '0.95 0.9' '0.75 0.75'; do
            for method in rogan-gladen ppi; do
                oj-synth --method "$method" --true-failure-rate "$rate" --tpr-range "${judge% *}" --tnr-range "${judge#* }" \
                    --n-test-positive 15 --n-test-negative 15 --replicates 1000 --bootstrap-iterations 500
            done
        done
    done >cells
    holds_all 'all(.[]; .coverage >= 0.91) and (map(.coverage) | add / length >= 0.945)' cells
    # Where a perfect fit on the labels is most often luck.
    run -0 oj-synth --method ppi --true-failure-rate 0.05 --tpr-range 0.95 --tnr-range 0.9 --n-test-positive 15 \
        --n-test-negative 15 --n-unlabeled 20000 --replicates 5000
    holds '.coverage >= 0.95'
    run -0 oj-synth --method uncorrected --tpr-range 0.7 --tnr-range 0.9 --replicates 500
    holds '.coverage == 0 and (.bias - (0.9 * 0.7 + 0.1 * 0.1 - 0.9) | fabs < 0.005)'
}

@test "--emit-records pipes into oj-estimate" {
    for method in rogan-gladen ppi; do
        run -0 oj-estimate < <(oj-synth --emit-records --method "$method" --true-failure-rate 0.3 --tpr-range 0.9 --tnr-range 0.6 \
            --n-test-positive 3000 --n-test-negative 3000 --n-unlabeled 20000)
        holds ".method == \"$method\" and (.estimate - 0.7 | fabs < 0.03) and .n_labeled == 6000"
    done
}

@test "--target-width gives a number of labels that reaches the width" {
    point=(--true-failure-rate 0.5 --tpr-range 0.9 --tnr-range 0.9 --n-unlabeled 5000)
    oj-synth "${point[@]}" --target-width 0.1 >plan
    # Wilson at one half: z / sqrt(n + z^2) = 0.1
    holds_all 'map(.method) == ["rogan-gladen", "ppi", "labels-only"] and .[2].labels_needed == 381' plan
    for method in rogan-gladen ppi; do
        half=$(jq "select(.method == \"$method\").labels_needed / 2 | ceil" plan)
        run -0 oj-synth "${point[@]}" --method "$method" --n-test-positive "$half" --n-test-negative "$half" --replicates 300
        holds '.mean_width - 0.1 | fabs < 0.008'
    done
    holds '.labels_needed == null and .reason' <(oj-synth "${point[@]}" --method rogan-gladen --target-width 0.01)
}
