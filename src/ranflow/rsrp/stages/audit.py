"""Holds the cell table against the latest measurements."""

from ranflow.pipeline.frames import write_csv
from ranflow.pipeline.stage import Stage
from ranflow.rsrp import paths
from ranflow.rsrp.audit import LEAST_ROWS, audit
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.stage_inputs import read_index
from ranflow.rsrp.windows import WindowRows


def run(stage: Stage, params: RsrpParams) -> None:
    index = read_index(paths.VALIDATED_INDEX)
    periods = {period: one for period, one in index["periods"].items() if one["kept_rows"]}
    for period in [one for one in periods if one != paths.UNTIMED][: -params.audit.periods]:
        del periods[period]
    window = WindowRows.of(periods, params.max_rows.window)
    points = window.points[~window.superseded] if window.superseded.any() else window.points
    findings, sizes = audit(points), points["cell"].value_counts()
    stage.say(
        f"read {len(points):,} of {sum(one['rows'] for one in periods.values()):,} measurements; "
        f"{(sizes < LEAST_ROWS).sum():,} of {len(sizes):,} cells have too few to judge"
    )
    write_csv(paths.AUDIT, findings.assign(simulated=index["simulated"]))
    counts = [f"{kind} ({count:,})" for kind, count in findings["finding"].value_counts().items()]
    stage.say(f"{', '.join(counts)}: see {paths.AUDIT}" if counts else "nothing looks wrong")
