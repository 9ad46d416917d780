# docs/params.md explains every key. A misspelt key or an impossible value stops the run at once.
seed: 0
cluster: null  # a Dask scheduler, such as tcp://scheduler:8786. It changes no result.

input:
  columns: {}       # ranflow's name: your header, such as {cell: Object, traffic: Payload (GB)}
  date_order: null  # day_first or month_first, for files whose dates could be either
  decimal: null     # "." or ",", for files whose numbers could be either
  percent: null     # 0-1 or 0-100, likewise
  timezone: null    # such as Europe/Dublin: periods follow its clock
  crs: {}           # by folder or file pattern, such as {places: gcj02, mdt: EPSG:32650}
  private_columns: []  # headers of subscriber identifiers, beyond IMSI, IMEI and MSISDN

privacy:
  push_identifiers: false  # whether `dvc push` may upload raw files that hold them

# Days kept out of training, the grading reference and drift alerts, such as
# - {name: Spring Festival, start: "2027-02-05", end: "2027-02-12"}
calendar: []

drift:
  false_alarm_rate: 0.02

retrain:
  test_periods: 3   # the latest periods, on which a challenger must beat the model
  when_stale: true  # whether the weekly flow starts one by itself

poi:
  period: week  # or day
  preset: default  # or published

  # Each name is summed over a POI's cells and times before any dividing. Where the files lack a
  # formula's counters `otherwise` serves, or the KPI is left out. For a column that is already a
  # ratio, write rate("Header").
  kpis:
    rrc_setup:
      {formula: rrc_succ / rrc_att, better: high, weight: 1, target: 0.99,
       failures: rrc_att - rrc_succ, otherwise: rate(rrc_setup_ratio), group: accessibility}
    erab_setup:
      {formula: erab_succ / erab_att, better: high, weight: 1, target: 0.99,
       failures: erab_att - erab_succ, otherwise: rate(erab_setup_ratio), group: accessibility}
    access:
      {formula: (rrc_succ / rrc_att) * (erab_succ / erab_att), better: high, weight: 1, target: 0.98,
       failures: rrc_att - rrc_succ + erab_att - erab_succ,
       otherwise: rate(rrc_setup_ratio) * rate(erab_setup_ratio), group: accessibility}
    volte_setup:
      {formula: volte_succ / volte_att, better: high, weight: 1, target: 0.99,
       failures: volte_att - volte_succ, group: accessibility}
    erab_drop:
      {formula: erab_drops / erab_succ, better: low, weight: 1, target: 0.01,
       failures: erab_drops, otherwise: rate(erab_drop_ratio), group: retainability}
    radio_drop:
      {formula: context_drops / context_succ, better: low, weight: 1, target: 0.01,
       failures: context_drops, group: retainability}
    volte_drop:
      {formula: volte_drops / volte_succ, better: low, weight: 1, target: 0.01,
       failures: volte_drops, group: retainability}
    rrc_reestablishment:
      {formula: rrc_reest_att / (rrc_reest_att + rrc_att), better: low, weight: 1, target: null,
       failures: rrc_reest_att, group: retainability}
    intra_handover:
      {formula: intra_ho_succ / intra_ho_att, better: high, weight: 1, target: 0.98,
       failures: intra_ho_att - intra_ho_succ, otherwise: rate(intra_ho_ratio), group: mobility}
    inter_handover:
      {formula: inter_ho_succ / inter_ho_att, better: high, weight: 1, target: 0.97,
       failures: inter_ho_att - inter_ho_succ, otherwise: rate(inter_ho_ratio), group: mobility}
    esrvcc:
      {formula: srvcc_succ / srvcc_att, better: high, weight: 1, target: 0.95,
       failures: srvcc_att - srvcc_succ, group: mobility}
    dl_throughput:
      {formula: dl_timed_bits / dl_ms, better: high, weight: 1, target: null,
       otherwise: rate(dl_user_kbps), unit: kbit/s, group: integrity}
    ul_throughput:
      {formula: ul_timed_bits / ul_ms, better: high, weight: 1, target: null,
       otherwise: rate(ul_user_kbps), unit: kbit/s, group: integrity}
    dl_prb_use:
      {formula: dl_prb_used / dl_prb_avail, better: low, weight: 1, target: 0.7,
       otherwise: mean(dl_prb_ratio), group: utilisation}
    ul_prb_use:
      {formula: ul_prb_used / ul_prb_avail, better: low, weight: 1, target: 0.7,
       otherwise: mean(ul_prb_ratio), group: utilisation}
    good_cqi:
      {formula: cqi_good / cqi_reports, better: high, weight: 1, target: null, group: coverage}
    mr_coverage:
      {formula: mr_covered / mr_samples, better: high, weight: 1, target: 0.9,
       failures: mr_samples - mr_covered, group: coverage}

  validation:
    tolerance_share: 0.02      # successes may pass attempts by this share...
    tolerance_count: 2         # ...plus this many
    max_set_aside_share: 0.05  # of a period's rows; more stops the run
    expectations: []           # your own Great Expectations rules for the counters

  membership:
    weighting: share      # of a cell's samples that lie in the POI; or whole
    min_samples: 20
    without_places: cell  # or site: what to grade when there are no POIs

  # A window is the first 12 complete weeks or 20 days, unless you give it dates or a length.
  grading:
    cut_sigma: 1
    silent_periods: 4
    window: {start: null, end: null, periods: null}
  training_window: {start: null, end: null, periods: null}

  reduce:
    variance: 0.9
    gamma: auto
  search:
    population: 50
    generations: 100
    crossover: 0.8
    mutation: 0.1
    adaptive: true
  network:
    hidden: auto
  train:
    model: auto  # or trend, or ga_bp
    epochs: 200
    target_mse: 0.0001
    loss: log
    alpha: 4

channel:
  preset: default  # or published

  # What a file does not say of itself, by pattern, such as
  # "cir_*.mat": {delay_axis: 0, bin_ns: 1.6}
  files: {}
  noise:
    margin_db: 10   # a bin counts if it is this far over the noise...
    range_db: auto  # ...and this near the peak: 30 in a response, any in a list of paths
    floor_db: null  # the noise in one bin, if you know it
  validation:
    max_set_aside_share: 0.05  # of a file's snapshots; more stops the run
    expectations: []           # your own Great Expectations rules for the statistics

  series: auto  # the delay and angle spreads, or all ready-made series; or a list of names
  # The first 70% of a file up to 1,500 snapshots, or this many. Promotions write the links' starts.
  training_window: {share: 0.7, snapshots: null, starts: {}}
  lags: 5
  search:
    population: 20
    generations: 200
    crossover: 0.25
    mutation: 0.005
    adaptive: false
    fitness: validation  # or training
  compare: [grid_lssvm, bp]
  forecast:
    model: auto  # or ga_lssvm, grid_lssvm, bp, ar, smoothing, last_value
    horizon: 10
    coverage: 0.9

rsrp:  # docs/rsrp.md explains these
  period: week  # or day
  model: default
  preset: default  # or published
  device: auto
  weak_dbm: -103
  interval: 0.9
  validation:
    max_set_aside_share: 0.2
    expectations: []
  training_window: {start: null, end: null, periods: null}
  max_rows: {period: 1000000, window: 13000000}  # more are sampled; null for all
  audit:
    periods: 4

  # These three are for the published models.
  reduce:
    method: pearson  # or kpca
    min_variance: 0.01
    keep: 10
    variance: 0.9
    gamma: null
  search:
    population: 50
    generations: 60
    crossover: 0.35
    mutation: 0.09
    adaptive: true
    rows: 8192
    neuron_penalty: 0
  train:
    epochs: 10
    batch: 256
    trees: 30
    min_leaf_rows: 5

  compare:
    models: all
    splits: [row, block, cell, site]
    folds: 1
    max_rows: 5000  # a random sample; null for all

coverage:
  maps:
    pixel_m: 5
    flat: false               # true if there is no terrain file
    storey_m: 3
    unknown_building_m: null  # what to assume; 0 if a raster's nodata means no building
    fill_terrain_m: 0         # fill holes in the terrain from this far away
  antennas:
    file: null  # an MSI file in data/raw/antennas, for cells that name none
    gain_dbi: 15
    horizontal_width_deg: 65
    vertical_width_deg: 10
    inside_building: roof  # or stop
  propagation:
    path_loss: free_space       # or uma, umi, rma
    diffraction: dominant_edge  # or bullington, none
    reach_m: 1500
    receiver_height_m: 1.5
    # Calibration replaces these six.
    offset_db: 0
    slope_db: 0
    blocked_db: 0
    indoor_db: 10
    diffraction_share: 1
    pattern_share: 1
  service:
    covered_dbm: -95
    least_sinr_db: 0
    noise_dbm: -123  # in one subcarrier
    load: 0.25
    overlap_db: 6
  validation: {max_set_aside_share: 0.05}
  training_window: {start: null, end: null, periods: null}  # of the calibration: the first 12 weeks
  calibration: {use: true}
  new_site: {sectors: 3, frequency_mhz: null, power_dbm: null, tilt_deg: 6}  # null: the network's
  surrogate:
    preset: default  # or published: AlexNet's whole schedule, for a GPU
    model: polar     # or alexnet
    tiles: 800
    epochs: 8
    rates: [0.02]
    device: auto
  limits:
    tilt_deg: [0, 12]
    tilt_step_deg: 1
    turn_deg: 30
    turn_step_deg: 10
    power_change_db: [-3, 0]
    power_step_db: 3
    locked: []  # cells or sites
  plan:
    weight: area  # or traffic, poi
    most_changes: 10
    new_sites: 1
    shortlist: 12
    screen: sweep  # or surrogate
    least_gain: 0.02
    rounds: 3
  fix:
    most_pois: 20
    most_changes: 2
    least_gain: 0.02
    elsewhere_weight: 0.25
    coverage_kpis: [mr_coverage, good_cqi]
    load_kpis: [dl_prb_use, ul_prb_use]
