"""Runs each `bench_*` function of this package, or those whose `module.function` has an argument.

Rows of `reports/benchmarks.json` that this run does not measure are kept.
"""

import json
import sys
from dataclasses import asdict
from importlib import import_module
from pkgutil import iter_modules

from benchmarks.harness import ROOT, NoDataError
from ranflow.pipeline.files import read_json, write_json

RESULTS = ROOT / "reports/benchmarks.json"


def main(wanted: list[str]) -> None:
    rows = {row["name"]: row for row in read_json(RESULTS)} if RESULTS.exists() and wanted else {}
    modules = [one.name for one in iter_modules([str(ROOT / "benchmarks")]) if one.name[0] != "_"]
    for module in modules:
        for name, bench in list(vars(import_module(f"benchmarks.{module}")).items()):
            if not name.startswith("bench_"):
                continue
            if wanted and not any(word in f"{module}.{name}" for word in wanted):
                continue
            try:
                for result in bench():
                    print(
                        f"{result.name}: {result.ratio:.3g} against {result.peer} "
                        f"(target {result.target}) {json.dumps(result.details, default=float)}",
                        flush=True,
                    )
                    rows[result.name] = asdict(result)
                    write_json(RESULTS, list(rows.values()))
            except NoDataError as reason:
                print(f"{module}.{name} is skipped: {reason}")


if __name__ == "__main__":
    main(sys.argv[1:])
