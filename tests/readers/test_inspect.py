"""The expected values are the ones published with each data set."""

import pytest

from ranflow.readers.inspect import inspect_file
from ranflow.readers.options import InputOptions


@pytest.mark.parametrize(
    ("file", "kind", "rows", "column", "total"),
    [
        (
            "china-58cells-29d/cells_hourly.csv.xz",
            "counters",
            40_368,
            "RRC连接请求次数",
            138_981_681,
        ),
        (
            "libyana-zte/aggregated_sites_traffic.xlsx",
            "counters",
            6205,
            "ps_traffic_volume_gb",
            8_972_839.612,
        ),
        (
            "enodeb-rangpur-2021/Prediction_dataset.xlsx",
            "counters",
            13_600,
            "Total(GB)",
            4_246_080.61,
        ),
        ("sanmenxia-tdlte/tbKPI.xlsx", "counters", 969, "RRC连接建立完成次数 (无)", 33_529_412),
        ("sanmenxia-tdlte/tbCell.gbk.csv", "cells", 5504, "PCI", 1_329_761),
        (
            "vendor-exports/zte_lte_hourly.xlsx",
            "counters",
            4032,
            "RRC Setup Attempt Number (Def)",
            4_095_547,
        ),
        (
            "vendor-exports/nokia_netact_lte_hourly.xlsx",
            "counters",
            3438,
            "RRC stp att tot",
            8_896_399,
        ),
        (
            "vendor-exports/lte_site_weekly_title_row.csv",
            "counters",
            187,
            "4G_PAYLOAD_TOTAL_MBYTE_IR(MB)",
            2_236_752_269.89,
        ),
        ("cork-drive-test/B_2019.12.16_07.22.43.csv", "samples", 2617, "RSRP", -222_227),
    ],
)
def test_real_exports(public, file, kind, rows, column, total):
    found = inspect_file(public(f"kpi/{file}"), InputOptions())
    assert (found.kind, len(found.table)) == (kind, rows)
    assert found.table[column].sum() == pytest.approx(total, abs=0.01)
