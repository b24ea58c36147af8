#!/usr/bin/env bats
load helpers

@test "every unit and property test passes" {
    for source in "$ROOT"/tests/unit/*.c; do
        "$OJ_BUILD/unit/$(basename "$source" .c)"
    done
}
