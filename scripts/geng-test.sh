#!/usr/bin/env bash
# Orders all connected graphs of 8 vertices, from nauty's own geng, by how far Snort's temperature
# passes the greatest degree. It needs `gamecensus` on the path, and Debian's package nauty.
set -euo pipefail

ask() { nauty-geng -c -q 8 | gamecensus query - --ruleset snort --format csv "$@"; }
expect() {
    if [ "$1" != "$2" ]; then
        printf 'expected\n%s\nbut found\n%s\n' "$2" "$1" >&2
        exit 1
    fi
}

# These graphs number 11,117 (OEIS A001349), and geng can also count those of low degree.
expect "$(ask --count)" $'count\n11117'
expect "$(ask --count --where 'max_degree <= 4' | tail -1)" "$(nauty-geng -c -q -D4 8 | wc -l)"

first=$(ask --order 'temperature - max_degree desc' --limit 1 --select temperature,max_degree)
expect "$first" $'temperature,max_degree\n9/2,4'
echo "geng's graphs give the expected answers"
