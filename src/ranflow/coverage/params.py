"""The `coverage` section of `params.yaml`. docs/coverage.md says what each key means."""

from collections.abc import Sequence
from statistics import median_low, mode
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ranflow.pipeline.params import Section, Window

TILE_PIXEL_M = 5.0
MOST_REACH_PIXELS = 2000
USUAL_CARRIER = (2600.0, 15.2)
# How far under the strongest tenth a small or indoor cell is.
SMALL_CELL_DB = 10
PUBLISHED_SCHEDULE = {
    "model": "alexnet",
    "tiles": 10_000,
    "epochs": 60,
    "rates": [1e-7, 1e-6, 1e-5, 1e-4, 1e-3],
}


def _in_order(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"{ends[0]:g} is above {ends[1]:g}; the lower end comes first")
    return ends


Within30 = Annotated[float, Field(ge=-30, le=30)]
Range = Annotated[tuple[Within30, Within30], AfterValidator(_in_order)]


class Maps(Section):
    pixel_m: float = Field(TILE_PIXEL_M, ge=1, le=200)
    flat: bool = False
    storey_m: float = Field(3, gt=0, le=10)
    unknown_building_m: float | None = Field(None, ge=0, le=1000)
    fill_terrain_m: float = Field(0, ge=0, le=1000)


class Antennas(Section):
    file: str | None = None
    gain_dbi: float = Field(15, ge=-20, le=60)
    horizontal_width_deg: float = Field(65, gt=0, le=360)
    vertical_width_deg: float = Field(10, gt=0, le=180)
    inside_building: Literal["stop", "roof"] = "roof"


class Propagation(Section):
    path_loss: Literal["free_space", "uma", "umi", "rma"] = "free_space"
    diffraction: Literal["dominant_edge", "bullington", "none"] = "dominant_edge"
    reach_m: float = Field(1500, ge=200)
    receiver_height_m: float = Field(1.5, gt=1, le=100)
    offset_db: float = 0
    slope_db: float = 0
    blocked_db: float = 0
    indoor_db: float = 10
    diffraction_share: float = Field(1, ge=0)
    pattern_share: float = Field(1, gt=0)


class Service(Section):
    covered_dbm: float = Field(-95, ge=-156, le=-31)
    least_sinr_db: float = Field(0, ge=-30, le=40)
    noise_dbm: float = Field(-123, ge=-160, le=-60)
    load: float = Field(0.25, ge=0, le=1)
    overlap_db: float = Field(6, ge=0)


class Calibration(Section):
    use: bool = True


class Validation(Section):
    max_set_aside_share: float = Field(0.05, ge=0, le=1)


class Surrogate(Section):
    preset: Literal["default", "published"] = "default"
    model: Literal["polar", "alexnet"] = "polar"
    tiles: int = Field(800, ge=60, le=100_000)
    epochs: int = Field(8, ge=1)
    rates: list[Annotated[float, Field(gt=0)]] = Field([0.02], min_length=1)
    device: Literal["auto", "cpu", "cuda"] = "auto"

    def with_preset(self) -> Self:
        return self.model_copy(update=PUBLISHED_SCHEDULE if self.preset == "published" else {})


class NewSite(Section):
    """What a candidate is given, where its row does not say. The surrogate learns this antenna."""

    sectors: int = Field(3, ge=1, le=6)
    frequency_mhz: float | None = Field(None, ge=30, le=100_000)
    power_dbm: float | None = Field(None, ge=-60, le=60)
    tilt_deg: Within30 = 6

    def carrier(self, network: Sequence[tuple[float, float]] = ()) -> dict[str, float]:
        """What is not set follows the `network`'s frequencies and powers, but for small cells'.

        On a frequency of its own a site would meet no interference, and seem to gain more.
        """
        network = network or [USUAL_CARRIER]
        strong_dbm = sorted(one for _, one in network)[len(network) * 9 // 10] - SMALL_CELL_DB
        network = [pair for pair in network if pair[1] >= strong_dbm]
        frequency_mhz = self.frequency_mhz or mode(sorted(one for one, _ in network))
        alike = [pair for pair in network if pair[0] == frequency_mhz] or network
        power_dbm = median_low(one for _, one in alike)
        return {
            "frequency_mhz": frequency_mhz,
            "power_dbm": power_dbm if self.power_dbm is None else self.power_dbm,
        }


class Limits(Section):
    tilt_deg: Range = (0, 12)
    tilt_step_deg: float = Field(1, ge=0.5)
    turn_deg: float = Field(30, ge=0, le=180)
    turn_step_deg: float = Field(10, ge=5, le=180)
    power_change_db: Range = (-3, 0)
    power_step_db: float = Field(3, ge=1)
    locked: list[Annotated[str, Field(coerce_numbers_to_str=True)]] = []


class Plan(Section):
    weight: Literal["area", "traffic", "poi"] = "area"
    most_changes: int | None = Field(10, ge=0)
    new_sites: int = Field(1, ge=0)
    shortlist: int = Field(12, ge=1)
    screen: Literal["sweep", "surrogate"] = "sweep"
    least_gain: float = Field(0.02, ge=0, le=1)
    rounds: int = Field(3, ge=0, le=1000)


class Fix(Section):
    most_pois: int = Field(20, ge=0)
    most_changes: int = Field(2, ge=1, le=8)
    least_gain: float = Field(0.02, ge=0, le=1)
    elsewhere_weight: float = Field(0.25, ge=0)
    coverage_kpis: list[str] = ["mr_coverage", "good_cqi"]
    load_kpis: list[str] = ["dl_prb_use", "ul_prb_use"]


class CoverageParams(Section):
    maps: Maps = Maps()
    antennas: Antennas = Antennas()
    propagation: Propagation = Propagation()
    service: Service = Service()
    training_window: Window = Window()
    calibration: Calibration = Calibration()
    validation: Validation = Validation()
    surrogate: Surrogate = Surrogate()
    new_site: NewSite = NewSite()
    limits: Limits = Limits()
    plan: Plan = Plan()
    fix: Fix = Fix()

    @model_validator(mode="after")
    def _fits_the_pixels(self) -> Self:
        if self.propagation.reach_m > MOST_REACH_PIXELS * self.maps.pixel_m:
            raise ValueError(f"reach_m is over {MOST_REACH_PIXELS:,} pixels; raise maps.pixel_m")
        if self.plan.screen == "surrogate" and self.maps.pixel_m != TILE_PIXEL_M:
            raise ValueError(f"the surrogate screens only maps of {TILE_PIXEL_M:g} m pixels")
        return self
