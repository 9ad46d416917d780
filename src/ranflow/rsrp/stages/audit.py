"""Holds the cell table against the latest measurements."""

from ranflow.pipeline.frames import write_csv
from ranflow.pipeline.stage import Stage
from ranflow.rsrp import paths
from ranflow.rsrp.audit import audit
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.points import local_crs, points_of
from ranflow.rsrp.stage_inputs import measurements, read_index


def run(stage: Stage, params: RsrpParams) -> None:
    index = read_index(paths.VALIDATED_INDEX)
    timed = [
        name for name, one in index["periods"].items() if one["rows"] and name != paths.UNTIMED
    ]
    older = timed[: -params.audit.periods]
    rows = measurements(period for period in index["periods"] if period not in older)
    findings = audit(points_of(rows, local_crs(rows)))
    write_csv(paths.AUDIT, findings.assign(simulated=index["simulated"]))
    counts = [f"{kind} ({count:,})" for kind, count in findings["finding"].value_counts().items()]
    stage.say(f"{', '.join(counts)}: see {paths.AUDIT}" if counts else "nothing looks wrong")
