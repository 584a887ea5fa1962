"""Times x3drt beside its peers, and prints a Markdown table. The ratio is the best peer's figure over ours.

Needs ../shared, and for the peers $PEERS and the packages in ../shared/peers/README.md.
"""

import argparse
import importlib
import os
import pkgutil
from pathlib import Path

from tools.benchmarks.harness import BENCHMARKS, ROOT, SHARED, Run

for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if module.name.startswith("bench_"):
        importlib.import_module(f"tools.benchmarks.{module.name}")

parser = argparse.ArgumentParser("tools/bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(BENCHMARKS)} (default: all)")
parser.add_argument("--variant", type=int, default=1, help="another random workload of the same kind")
parser.add_argument("--no-peers", action="store_true")
parser.add_argument("--folder", type=Path, default=ROOT / "out/bench", help="where workloads are kept")
options = parser.parse_args()
if unknown := set(options.names) - BENCHMARKS.keys():
    parser.error(f"no benchmark is named {', '.join(unknown)}")
if not SHARED.is_dir():
    parser.error(f"the workloads come from {SHARED}, which is missing")
if not (options.no_peers or "PEERS" in os.environ):
    parser.error("set PEERS to the folder where the peers are installed, or give --no-peers")

run = Run(options.folder.resolve(), options.variant, not options.no_peers)
print("| work | x3drt | peers | ratio |\n|---|---|---|---|", flush=True)
for name in options.names or BENCHMARKS:
    for result in BENCHMARKS[name](run):
        print(result.row(), flush=True)
