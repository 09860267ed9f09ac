"""Draws docs/figures/day4-fibres.svg: the fibres of day 3, and the step that eliminates each.

python3 scripts/day4_figure.py > docs/figures/day4-fibres.svg
"""

from collections import defaultdict
from pathlib import Path

ORDER = Path(__file__).parent.parent / "src/census/exact/day/order.txt"
COLOURS = {"": "#eeeeee", "mab": "#cfe2f3", "hq": "#fce5cd"}
WIDTH, ROW, BOX = 640, 46, 84


def letters(fibre: str) -> frozenset[str]:
    return frozenset(fibre.replace("h", "mabh")) - {"-"}


# Each fibre's step, and what the phase that it is in holds.
steps: dict[str, tuple[int, str]] = {}
runs: list[list[str]] = []
number = 0
for line in ORDER.read_text().splitlines():
    words = line.split("#")[0].split()
    if words[:1] in (["phase"], ["chain"]):
        runs.append(words)
    elif words == ["end"]:
        runs.pop()
    elif words:
        number += 1
        steps.update({fibre: (number, runs[0][1] if runs else "") for fibre in words})

levels: dict[int, list[str]] = defaultdict(list)
for fibre in steps:
    levels[len(letters(fibre))].append(fibre)
height = ROW * len(levels) + 30
places: dict[str, tuple[float, float]] = {}
for level, fibres in levels.items():
    fibres.sort(key=lambda name: sum(map(name.count, "qt0")) - sum(map(name.count, "ps*")))
    for index, fibre in enumerate(fibres):
        x = WIDTH / 2 + (index - (len(fibres) - 1) / 2) * (BOX + 30)
        places[fibre] = (x, height - 50 - ROW * level)

print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}">')
print('<rect width="100%" height="100%" fill="white"/>')
print('<g font-family="sans-serif" font-size="11" text-anchor="middle">')
for low, (x1, y1) in places.items():
    for high, (x2, y2) in places.items():
        if letters(low) < letters(high) and len(letters(high) - letters(low)) == 1:
            print(f'<path d="M{x1} {y1 - 10}L{x2} {y2 + 10}" stroke="#999"/>')
for fibre, (x, y) in places.items():
    step, held = steps[fibre]
    box = f'x="{x - BOX / 2}" y="{y - 10}" width="{BOX}" height="20" rx="4"'
    print(f'<rect {box} fill="{COLOURS[held]}" stroke="#666"/>')
    print(f'<text x="{x}" y="{y + 4}">{step}: {"none" if fibre == "-" else fibre}</text>')
print(f'<text x="{WIDTH / 2}" y="{height - 14}">A name lists the letters below a fibre; h implies')
print(" m, a and b. Blue steps hold mab, and orange steps hold hq.</text></g></svg>")
