"""Runs the experiment, and writes results.md and results.png beside this file.

python nodes/FixedLOD/_experiment/run.py
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from flight import descent, fly, low_pass
from land import Land, fixed_lod_file, geo_lod_file, lod_file

import x3drt

HERE = Path(__file__).parent
LEVELS, FRAMES = 7, 300
WIDE, NARROW = 60, 20
FLIGHTS = {"descent": descent, "low pass": low_pass}
DESIGNS = {
    "LOD": lod_file,
    "GeoLOD": geo_lod_file,
    "FixedLOD": fixed_lod_file,
    "FixedLOD, waiting": partial(fixed_lod_file, more=" waitForLoad TRUE"),
    "Tile": None,
}
COLOURS = "#999999", "#555555", "#e69f00", "#d55e00", "#0072b2"
COLUMNS = {
    "fetched, MB": "{:.1f}",
    "peak memory, MB": "{:.1f}",
    "triangles in view, mean": "{:,.0f}",
    f"frames with holes, of {FRAMES}": "{}",
    "error in flight (95th percentile), px": "{:.1f}",
    "error at rest, px": "{:.1f}",
    "index files in the fetched, MB": "{:.1f}",
}


def measure():
    """By flight and field of view, then by design."""
    x3drt.load_nodes(HERE.parent / "fixed_lod.py")
    land, results = Land(LEVELS), {}
    for name, flight in FLIGHTS.items():
        for degrees in (WIDE, NARROW):
            rows = results[f"{name}, {degrees}°"] = {}
            runs = [(design, write, degrees) for design, write in DESIGNS.items()]
            runs += [(f"GeoLOD with its ranges for {WIDE}°", geo_lod_file, WIDE)] * (degrees != WIDE)
            for design, write, tuned_for in runs:
                rows[design] = fly(land, write, flight, degrees, tuned_for, FRAMES)
                print(name, degrees, design, *(f"{value:.1f}" for value in rows[design]), file=sys.stderr)
    return results


def table(results):
    lines = [["flight", "design", *COLUMNS], ["---"] * 2 + ["---:"] * len(COLUMNS)]
    for case, rows in results.items():
        lines += [[case, design, *map(str.format, COLUMNS.values(), result)] for design, result in rows.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def plot(results, path):
    from matplotlib.figure import Figure

    figure = Figure((12, 6), layout="constrained")
    for column, (axes, title) in enumerate(zip(figure.subplots(2, 3).flat, COLUMNS, strict=False)):
        for at, (design, colour) in enumerate(zip(DESIGNS, COLOURS, strict=True)):
            values = [rows[design][column] / (1e6 if "triangles" in title else 1) for rows in results.values()]
            bars = axes.bar(np.arange(len(results)) + (at - 2) * 0.17, values, 0.16, color=colour, label=design)
            if "holes" in title:
                axes.bar_label(bars, fontsize=7)
        axes.set_title(title.replace("mean", "mean, millions"), fontsize=11)
        axes.set_xticks(range(len(results)), [case.replace(", ", "\n") for case in results])
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(DESIGNS), frameon=False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    measured = measure()
    text = f"# Results\n\nWritten by `run.py`; [the write-up](../README.md) explains them.\n\n{table(measured)}"
    (HERE / "results.md").write_text(text, "utf-8")
    plot(measured, HERE / "results.png")
    print(table(measured))
