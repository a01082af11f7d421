"""Run the benchmarks and print their figures as Markdown. Exits 1 if a target is missed."""

import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path


def main(chosen: list[str]) -> int:
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    modules = {each.name: import_module(f"benchmarks.{each.name}") for each in found}
    benchmarks = {name: module for name, module in modules.items() if hasattr(module, "measure")}
    if unknown := set(chosen) - set(benchmarks):
        sys.exit(f"No benchmark {', '.join(unknown)}. Known: {', '.join(benchmarks)}.")
    missed = 0
    usual = [name for name, module in benchmarks.items() if not hasattr(module, "ONLY_BY_NAME")]
    for name in chosen or usual:
        print(f"\n## {name}\n\n| Figure | Measured | Target | Detail |\n|---|---|---|---|")
        with tempfile.TemporaryDirectory() as scratch:
            for figure in benchmarks[name].measure(Path(scratch)):
                print(figure.row(), flush=True)
                missed += not figure.holds
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
