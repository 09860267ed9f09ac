#!/usr/bin/env bash
# From nothing to a PDF with tables and figures. It needs `gamecensus` and `pdflatex` on the PATH.
#
# Usage: make.sh [FOLDER]    (default: data/paper)
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:-data/paper}"
cd "${1:-data/paper}"

for job in day3 dicotic-day4 players3-numbers-day5; do
    gamecensus run "$job" --out "$job"
done

gamecensus table day3 --rows birthday --columns temperature --format latex \
    --caption 'The games born by day 3, by birthday and temperature.' --label tab:day3 >day3.tex
gamecensus query day3 --order birthday --limit 5 \
    --select 'game,temperature,left_stop as "Left stop",right_stop as "Right stop"' \
    --where 'temperature > 0 and temperature != (left_stop - right_stop)/2' --format latex \
    --caption 'Earliest hot games whose temperature is not half the gap between their stops.' \
    --label tab:gap >gap.tex
gamecensus query dicotic-day4 --by 'atomic_weight as "atomic weight"' --format latex \
    --caption 'The dicotic games born by day 4, by atomic weight.' --label tab:weights >weights.tex
gamecensus count day4-3x3 --by outcome --format latex \
    --caption 'The games born by day 4 with at most three options a side, by outcome.' \
    --label tab:outcomes >outcomes.tex

gamecensus plot thermograph '{2||0|-1}' '+-1' --out thermograph.tex
gamecensus plot tree '{2||0|-1}' --out tree.tex
gamecensus plot hasse day3 --where 'birthday <= 2' --out hasse.tex
gamecensus plot histogram day3 --by temperature --out histogram.tex
gamecensus plot plane players3-numbers-day5 --out plane.tex

cp "$here/paper.tex" .
# The second pass fills in the references.
for _ in 1 2; do
    pdflatex -interaction=nonstopmode -halt-on-error paper.tex >pdflatex.out || { cat pdflatex.out; exit 1; }
done
if grep -E 'Overfull|undefined' paper.log; then
    echo "make.sh: something does not fit the page, or a reference is undefined" >&2
    exit 1
fi
echo "Wrote $PWD/paper.pdf"
