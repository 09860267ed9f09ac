#!/usr/bin/env bash
# Fuzzes each named target, or all of them, for SECONDS_EACH seconds (600 unless set).
# It needs `cargo install --locked cargo-fuzz`, and works on stable Rust, which has no sanitizers.
set -euo pipefail
cd "$(dirname "$0")/.."

# seed TARGET NAME LINES: cuts stdin into files of so many lines, in the corpus of a target.
seed() {
    mkdir -p "fuzz/corpus/$1"
    split --lines="$3" --suffix-length=4 - "fuzz/corpus/$1/$2-"
}

# The targets use the versions of the crates that the project does.
cp Cargo.lock fuzz/

reference=data/reference
tail --lines=+2 $reference/pasted_input.tsv | cut --fields=2 | seed expression pasted 1
tail --lines=+2 $reference/typed_input.tsv | cut --fields=1 | seed expression typed 1
awk -F '\t' 'NR > 1 && length($3) < 20 { gsub(/\t-/, ""); sub(/\t/, "("); gsub(/\t/, ","); sub(/,[^,]*$/, ")"); print }' \
    $reference/operations.tsv | seed expression operation 1
tail --lines=+2 $reference/pasted_input.tsv | cut --fields=2 | seed list lines 4
printf 'let g = {1|0} # a switch\ng + g\n' | seed list names 2
printf 'Name,Game\n"a, b","{0,*|0}"\n' | seed list commas 2
printf 'Name;Game\na;1/2\n' | seed list semicolons 2
printf 'game\tsize\n^*\t3\n' | seed list tabs 2
awk -F '\t' 'NR > 1 && length($2) < 16 { print $1; print $2 }' $reference/ruleset_positions.tsv | seed position typed 2
sed -n 's/^left = \["\(.*\)"\]/\1/p' rules/*.toml $reference/rules/*.toml | seed rules moves 1
awk -F '\t' 'NR > 1 { print $1; print $2; print $3 }' $reference/position_families.tsv | seed family typed 3
mkdir -p fuzz/corpus/job fuzz/corpus/shard
cp jobs/*.toml fuzz/corpus/job/
for file in rules/*.toml; do (echo 'board = "2x2"'; cat "$file") >"fuzz/corpus/job/rules-${file##*/}"; done

targets=("$@")
if [ $# = 0 ]; then mapfile -t targets < <(cargo fuzz list); fi
for target in "${targets[@]}"; do
    cargo fuzz run --dev --sanitizer none "$target" -- \
        -max_total_time="${SECONDS_EACH:-600}" -max_len=1024 -dict=fuzz/words.dict -print_final_stats=1
done
