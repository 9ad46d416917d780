# The only definition of the graph: `dvc repro` and the Prefect flow both run it.
# A partition cache that is listed as an output is pushed too, so a clone need not work it out again.
stages:
  setup:
    desc: Check params.yaml, hash each stage's code, and write the scripts that pages share.
    cmd: ranflow stage setup
    always_changed: true
    outs:
      - .ranflow/code.json: {cache: false}
      - reports/assets

  # Every track depends on it, since a run of any one stage records all of data/raw for `dvc push`.
  privacy:
    desc: Keep raw files that hold subscriber identifiers from being pushed.
    cmd: ranflow stage privacy
    deps: [data/raw]
    params: [privacy, input.private_columns, .ranflow/code.json: [privacy]]
    outs:
      - reports/privacy.json: {persist: true}
      - .ranflow/cache/privacy: {persist: true}

  poi-validate:
    desc: Check new files with Great Expectations, and sum each period by cell.
    cmd: ranflow stage poi-validate
    deps: [data/raw/kpi, data/raw/mdt, data/raw/places, data/raw/cells, reports/privacy.json]
    params: [input, poi.period, poi.kpis, poi.validation, .ranflow/code.json: [poi-validate]]
    outs:
      - data/validated/poi/index.json: {persist: true}
      - data/validated/poi/counters
      - data/validated/poi/samples
      - data/validated/poi/network
      - reports/poi/set_aside.csv
      - reports/poi/expectations.csv
      - .ranflow/cache/poi-validate: {persist: true}
    metrics:
      - reports/poi/validation.json: {cache: false}

  poi-features:
    desc: Membership, KPIs, scores, grades and causes.
    cmd: ranflow stage poi-features
    deps: [data/validated/poi]
    params:
      [calendar, poi.period, poi.preset, poi.kpis, poi.membership, poi.grading, poi.training_window,
       .ranflow/code.json: [poi-features]]
    outs:
      - data/features/poi/index.json: {persist: true}
      - data/features/poi/periods
      - data/features/poi/members
      - data/features/poi/training
      - reports/poi/causes.csv
      - reports/poi/unjoined.csv
      - .ranflow/cache/poi-features: {persist: true}

  poi-reduce:
    desc: Kernel PCA.
    cmd: ranflow stage poi-reduce
    deps: [data/features/poi/training]
    params: [seed, poi.reduce, .ranflow/code.json: [poi-reduce]]
    outs: [models/poi/reduce, reports/poi/plots/variance.csv]

  poi-search:
    desc: Genetic search for the networks' starting weights.
    cmd: ranflow stage poi-search
    deps: [data/features/poi/training, models/poi/reduce]
    params: [seed, poi.search, poi.network, .ranflow/code.json: [poi-search]]
    outs: [models/poi/search, reports/poi/plots/search.csv]

  poi-train:
    desc: Back-propagation in torch, and the score trend.
    cmd: ranflow stage poi-train
    deps: [data/features/poi/training, models/poi/reduce, models/poi/search]
    params:
      [seed, poi.preset, poi.network, poi.train, poi.grading.cut_sigma,
       .ranflow/code.json: [poi-train]]
    outs: [models/poi/train, reports/poi/plots/training.csv]

  poi-predict:
    desc: Next period's probabilities, and the record against the baselines.
    cmd: ranflow stage poi-predict
    deps: [data/features/poi/index.json, data/features/poi/periods, models/poi/train]
    params: [.ranflow/code.json: [poi-predict]]
    outs:
      - data/predicted/poi
      - reports/poi/grades.csv
      - reports/poi/plots/brier.csv
      - .ranflow/cache/poi-predict: {persist: true}
    metrics:
      - reports/poi/metrics.json: {cache: false}

  poi-drift:
    desc: An Evidently report and a verdict for each period after training.
    cmd: ranflow stage poi-drift
    deps:
      [data/validated/poi/index.json, data/validated/poi/counters, data/features/poi/index.json,
       data/features/poi/training, data/predicted/poi]
    params: [drift, .ranflow/code.json: [poi-drift]]
    outs: [reports/poi/drift, .ranflow/cache/poi-drift: {persist: true}]

  channel-validate:
    desc: Each snapshot's statistics, checked with Great Expectations.
    cmd: ranflow stage channel-validate
    deps: [data/raw/channel, reports/privacy.json]
    params:
      [input, channel.files, channel.noise, channel.validation,
       .ranflow/code.json: [channel-validate]]
    outs:
      - data/validated/channel/index.json
      - data/validated/channel/statistics
      - data/validated/channel/profiles
      - reports/channel/statistics
      - reports/channel/set_aside.csv
      - reports/channel/expectations.csv
      - .ranflow/cache/channel-validate: {persist: true}
    metrics:
      - reports/channel/validation.json: {cache: false}

  channel-features:
    desc: The series on even steps, and their training windows.
    cmd: ranflow stage channel-features
    deps: [data/validated/channel/index.json, data/validated/channel/statistics]
    params:
      [channel.series, channel.training_window, channel.lags,
       .ranflow/code.json: [channel-features]]
    outs:
      - data/features/channel/index.json
      - data/features/channel/training
      - .ranflow/cache/channel-features: {persist: true}

  channel-search:
    desc: Genetic search for each LS-SVM's kernel width and penalty.
    cmd: ranflow stage channel-search
    deps: [data/features/channel/training]
    params:
      [seed, channel.preset, channel.lags, channel.search, .ranflow/code.json: [channel-search]]
    outs:
      - models/channel/search
      - reports/channel/plots/search.csv
      - .ranflow/cache/channel-search: {persist: true}

  channel-train:
    desc: The LS-SVMs, the BP network and the baselines.
    cmd: ranflow stage channel-train
    deps: [data/features/channel/training, models/channel/search]
    params:
      [seed, channel.preset, channel.lags, channel.compare, channel.forecast.model,
       .ranflow/code.json: [channel-train]]
    outs: [models/channel/train, .ranflow/cache/channel-train: {persist: true}]

  channel-predict:
    desc: Forecasts with intervals, and every model's rolling backtest.
    cmd: ranflow stage channel-predict
    deps:
      [data/validated/channel/statistics, data/features/channel/index.json, models/channel/train]
    params:
      [channel.preset, channel.training_window, channel.forecast,
       .ranflow/code.json: [channel-predict]]
    outs:
      - data/predicted/channel
      - reports/channel/forecasts.csv
      - reports/channel/backtests.csv
      - reports/channel/comparison.csv
      - reports/channel/plots/horizon.csv
      - .ranflow/cache/channel-predict: {persist: true}
    metrics:
      - reports/channel/metrics.json: {cache: false}

  channel-drift:
    desc: An Evidently report and a verdict for each stretch of a link after training.
    cmd: ranflow stage channel-drift
    deps:
      [data/validated/channel/statistics, data/features/channel/index.json, data/predicted/channel]
    params: [drift, .ranflow/code.json: [channel-drift]]
    outs: [reports/channel/drift, .ranflow/cache/channel-drift: {persist: true}]

  channel-plot:
    desc: A page of charts for each link.
    cmd: ranflow stage channel-plot
    deps:
      - data/validated/channel
      - data/features/channel/index.json
      - models/channel/search
      - data/predicted/channel
      - reports/channel/metrics.json
    params: [.ranflow/code.json: [channel-plot]]
    outs: [reports/channel/pages, .ranflow/cache/channel-plot: {persist: true}]

  rsrp-validate:
    desc: Check new measurements with Great Expectations, and join them to the cell table.
    cmd: ranflow stage rsrp-validate
    deps: [data/raw/mdt, data/raw/cells, reports/privacy.json]
    params:
      [input, rsrp.period, rsrp.validation, rsrp.max_rows.period, .ranflow/code.json: [rsrp-validate]]
    outs:
      - data/validated/rsrp/index.json
      - data/validated/rsrp/periods
      - reports/rsrp/set_aside.csv
      - reports/rsrp/expectations.csv
      - .ranflow/cache/rsrp-validate: {persist: true}
    metrics:
      - reports/rsrp/validation.json: {cache: false}

  rsrp-audit:
    desc: Hold the cell table against the latest measurements.
    cmd: ranflow stage rsrp-audit
    deps: [data/validated/rsrp]
    params: [rsrp.audit, rsrp.max_rows.window, .ranflow/code.json: [rsrp-audit]]
    outs: [reports/rsrp/audit.csv]

  rsrp-features:
    desc: Geometry and obstacles for the training window's links.
    cmd: ranflow stage rsrp-features
    deps: [data/validated/rsrp, data/raw/maps]
    params:
      [calendar, rsrp.period, rsrp.training_window, rsrp.max_rows.window,
       .ranflow/code.json: [rsrp-features]]
    outs:
      - data/features/rsrp/index.json
      - data/features/rsrp/links
      - data/features/rsrp/cells.parquet
      - data/features/rsrp/map
      - .ranflow/cache/rsrp-features: {persist: true}

  rsrp-reduce:
    desc: The variance filter, then Pearson's r or kernel PCA.
    cmd: ranflow stage rsrp-reduce
    deps: [data/features/rsrp]
    params: [seed, rsrp.weak_dbm, rsrp.reduce, .ranflow/code.json: [rsrp-reduce]]
    outs:
      - models/rsrp/reduce
      - reports/rsrp/features.csv
      - reports/rsrp/features.html

  rsrp-search:
    desc: Genetic search, for the GA-Elman networks.
    cmd: ranflow stage rsrp-search
    deps: [data/features/rsrp]
    params:
      [seed, rsrp.model, rsrp.preset, rsrp.device, rsrp.search, .ranflow/code.json: [rsrp-search]]
    outs: [models/rsrp/search, reports/rsrp/plots/search.csv]

  rsrp-train:
    desc: The model, and its error bars for each case.
    cmd: ranflow stage rsrp-train
    deps: [data/features/rsrp, models/rsrp/reduce, models/rsrp/search]
    params:
      [seed, input, rsrp.model, rsrp.preset, rsrp.device, rsrp.weak_dbm, rsrp.interval, rsrp.train,
       .ranflow/code.json: [rsrp-train]]
    outs: [models/rsrp/train]

  rsrp-compare:
    desc: Every model under the four splits, the ablation, and maps of the error.
    cmd: ranflow stage rsrp-compare
    deps: [data/features/rsrp]
    params:
      [seed, rsrp.preset, rsrp.device, rsrp.weak_dbm, rsrp.interval, rsrp.reduce, rsrp.search,
       rsrp.train, rsrp.compare, .ranflow/code.json: [rsrp-compare]]
    outs:
      - reports/rsrp/comparison.csv
      - reports/rsrp/confusion.csv
      - reports/rsrp/ablation.csv
      - reports/rsrp/maps.html

  rsrp-predict:
    desc: Each later period's measurements as predicted, and the record against the baseline.
    cmd: ranflow stage rsrp-predict
    deps: [data/validated/rsrp, data/features/rsrp, models/rsrp/train]
    params: [.ranflow/code.json: [rsrp-predict]]
    outs:
      - data/predicted/rsrp/index.json
      - data/predicted/rsrp/periods
      - reports/rsrp/latest.html
      - reports/rsrp/plots/error.csv
      - .ranflow/cache/rsrp-predict: {persist: true}
    metrics:
      - reports/rsrp/metrics.json: {cache: false}

  rsrp-drift:
    desc: An Evidently report and a verdict for each period after training.
    cmd: ranflow stage rsrp-drift
    deps: [data/predicted/rsrp]
    params: [calendar, drift, .ranflow/code.json: [rsrp-drift]]
    outs: [reports/rsrp/drift, .ranflow/cache/rsrp-drift: {persist: true}]

  coverage-validate:
    desc: Check the maps, antennas, tables and new samples, and draw a sample of each week.
    cmd: ranflow stage coverage-validate
    deps:
      [data/raw/maps, data/raw/cells, data/raw/antennas, data/raw/candidates, data/raw/mdt,
       reports/privacy.json]
    params:
      [seed, input, calendar, coverage.maps, coverage.antennas, coverage.training_window,
       coverage.validation, .ranflow/code.json: [coverage-validate]]
    outs:
      - data/validated/coverage/present.json
      - data/validated/coverage/index.json
      - data/validated/coverage/network
      - data/validated/coverage/periods
      - data/validated/coverage/training
      - reports/coverage/set_aside.csv
      - reports/coverage/expectations.csv
      - .ranflow/cache/coverage-validate: {persist: true}
    metrics:
      - reports/coverage/validation.json: {cache: false}

  coverage-calibrate:
    desc: Fit the field model to the training window's samples.
    cmd: ranflow stage coverage-calibrate
    deps: [data/validated/coverage/network, data/validated/coverage/training]
    params:
      [coverage.antennas, coverage.propagation, coverage.calibration,
       .ranflow/code.json: [coverage-calibrate]]
    outs: [models/coverage/field, .ranflow/cache/coverage-calibrate: {persist: true}]

  coverage-predict:
    desc: Each week's samples against the field model, by cell.
    cmd: ranflow stage coverage-predict
    deps:
      - data/validated/coverage/index.json
      - data/validated/coverage/network
      - data/validated/coverage/periods
      - models/coverage/field
    params: [coverage.antennas, .ranflow/code.json: [coverage-predict]]
    outs: [data/predicted/coverage, .ranflow/cache/coverage-predict: {persist: true}]

  coverage-drift:
    desc: An Evidently report and a verdict for each week after training.
    cmd: ranflow stage coverage-drift
    deps:
      [data/validated/coverage/index.json, data/validated/coverage/training, data/predicted/coverage]
    params: [calendar, drift, .ranflow/code.json: [coverage-drift]]
    outs: [reports/coverage/drift, .ranflow/cache/coverage-drift: {persist: true}]

  coverage-map:
    desc: RSRP, best server, SINR, overlap and holes.
    cmd: ranflow stage coverage-map
    deps: [data/validated/coverage/network, models/coverage/field]
    params: [coverage.antennas, coverage.service, .ranflow/code.json: [coverage-map]]
    outs: [reports/coverage/maps]

  coverage-tiles:
    desc: Tiles of simulated towns, labelled by the field model.
    cmd: ranflow stage coverage-tiles
    deps: [data/validated/coverage/present.json]
    params:
      [seed, coverage.antennas, coverage.propagation, coverage.service.covered_dbm,
       coverage.new_site, coverage.surrogate.preset, coverage.surrogate.tiles,
       .ranflow/code.json: [coverage-tiles]]
    outs: [data/features/coverage/tiles]

  coverage-train:
    desc: The CNN surrogate.
    cmd: ranflow stage coverage-train
    deps: [data/features/coverage/tiles]
    params: [seed, coverage.surrogate, .ranflow/code.json: [coverage-train]]
    outs: [models/coverage/surrogate, reports/coverage/plots/training.csv]

  coverage-plan:
    desc: The best antenna changes and new sites.
    cmd: ranflow stage coverage-plan
    deps:
      - data/raw/candidates
      - data/raw/places
      - data/validated/coverage/network
      - data/validated/coverage/training
      - models/coverage/field
      - models/coverage/surrogate
    params:
      [seed, coverage.antennas, coverage.service, coverage.new_site, coverage.limits, coverage.plan,
       .ranflow/code.json: [coverage-plan]]
    outs: [reports/coverage/plan]

  coverage-fix:
    desc: Antenna changes for the POIs that are graded low.
    cmd: ranflow stage coverage-fix
    deps:
      - data/validated/coverage/network
      - models/coverage/field
      - data/validated/poi/network
      - data/features/poi/index.json
      - data/features/poi/periods
    params:
      [seed, coverage.antennas, coverage.service, coverage.limits, coverage.fix,
       .ranflow/code.json: [coverage-fix]]
    outs: [reports/coverage/fixes, .ranflow/cache/coverage-fix: {persist: true}]

  coverage-evaluate:
    desc: Test the surrogate on this map, and gather the metrics.
    cmd: ranflow stage coverage-evaluate
    deps:
      - data/validated/coverage/network
      - models/coverage/field
      - models/coverage/surrogate
      - reports/coverage/maps
      - reports/coverage/plan
    params: [.ranflow/code.json: [coverage-evaluate]]
    metrics:
      - reports/coverage/metrics.json: {cache: false}

  report:
    desc: The site that joins every track's results.
    cmd: ranflow stage report
    deps:
      - data/validated/poi
      - data/features/poi/index.json
      - data/features/poi/members
      - data/predicted/poi
      - reports/poi/validation.json
      - reports/poi/expectations.csv
      - reports/poi/set_aside.csv
      - reports/poi/metrics.json
      - reports/poi/plots
      - reports/poi/drift
      - data/features/channel/index.json
      - data/predicted/channel
      - reports/channel/expectations.csv
      - reports/channel/set_aside.csv
      - reports/channel/metrics.json
      - reports/channel/plots
      - reports/channel/drift
      - reports/channel/pages
      - data/validated/rsrp/index.json
      - data/features/rsrp/index.json
      - reports/rsrp/validation.json
      - reports/rsrp/expectations.csv
      - reports/rsrp/set_aside.csv
      - reports/rsrp/audit.csv
      - reports/rsrp/features.csv
      - reports/rsrp/comparison.csv
      - reports/rsrp/confusion.csv
      - reports/rsrp/ablation.csv
      - reports/rsrp/metrics.json
      - reports/rsrp/plots
      - reports/rsrp/drift
      - reports/coverage/maps
      - reports/coverage/plan
      - reports/coverage/fixes
      - reports/coverage/metrics.json
      - reports/coverage/plots
      - reports/coverage/drift
      - reports/coverage/expectations.csv
      - reports/coverage/set_aside.csv
    params: [poi.kpis, poi.grading.cut_sigma, poi.reduce.variance, .ranflow/code.json: [report]]
    outs: [reports/index.html, reports/site, reports/poi/pois.geojson]

plots:
  - POI variance kept:
      x: components
      y: {reports/poi/plots/variance.csv: [kpca, pca]}
      y_label: share of variance
  - POI genetic search:
      x: generation
      y: {reports/poi/plots/search.csv: [same_period, next_period]}
      y_label: best MSE
  - POI back-propagation:
      x: epoch
      y: {reports/poi/plots/training.csv: [same_period, next_period]}
      y_label: training MSE
  - POI forecast error:
      x: periods_since_training
      y: {reports/poi/plots/brier.csv: [model, transition_table, same_as_last]}
      y_label: Brier score
  - Channel genetic search:
      x: generation
      y: {reports/channel/plots/search.csv: [median, best]}
      y_label: best RMSE, relative to the first
  - Channel forecast error:
      x: horizon
      y: {reports/channel/plots/horizon.csv: [auto, ga_lssvm, ar]}
      y_label: median RMSE, relative to the last value's
  - RSRP genetic search:
      x: generation
      y: {reports/rsrp/plots/search.csv: [best, validation]}
      y_label: MAE (dB)
  - RSRP error:
      x: period
      y: {reports/rsrp/plots/error.csv: [rmse_db, baseline_rmse_db]}
      y_label: RMSE (dB)
  - Coverage surrogate:
      x: epoch
      y: {reports/coverage/plots/training.csv: validation_rmse}
      y_label: validation RMSE
