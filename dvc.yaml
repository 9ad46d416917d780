# The only definition of the graph: `dvc repro` and the Prefect flow both run it.
# A partition cache that is listed as an output is pushed too, so a clone need not work it out again.
stages:
  setup:
    desc: Check params.yaml, and hash each stage's code.
    cmd: ranflow stage setup
    always_changed: true
    outs:
      - .ranflow/code.json: {cache: false}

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
    deps: [data/raw/kpi, data/raw/mdt, data/raw/places, data/raw/cells]
    params: [input, poi.period, poi.kpis, poi.validation, .ranflow/code.json: [poi-validate]]
    outs:
      - data/validated/poi/index.json: {persist: true}
      - data/validated/poi/counters
      - data/validated/poi/samples
      - data/validated/poi/network
      - reports/poi/set_aside.csv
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
    outs: [data/predicted/poi, reports/poi/grades.csv, reports/poi/plots/brier.csv]
    metrics:
      - reports/poi/metrics.json: {cache: false}

  poi-drift:
    desc: An Evidently report and a verdict for each period after training.
    cmd: ranflow stage poi-drift
    deps: [data/features/poi/index.json, data/features/poi/training, data/predicted/poi]
    params: [drift, .ranflow/code.json: [poi-drift]]
    outs: [reports/poi/drift, .ranflow/cache/poi-drift: {persist: true}]

  channel-validate:
    desc: Each snapshot's statistics, checked with Great Expectations.
    cmd: ranflow stage channel-validate
    deps: [data/raw/channel]
    params:
      [input, channel.files, channel.noise, channel.validation,
       .ranflow/code.json: [channel-validate]]
    outs:
      - data/validated/channel/index.json
      - data/validated/channel/statistics
      - data/validated/channel/profiles
      - reports/channel/statistics
      - reports/channel/set_aside.csv
    metrics:
      - reports/channel/validation.json: {cache: false}

  channel-features:
    desc: The series on even steps, and their training windows.
    cmd: ranflow stage channel-features
    deps: [data/validated/channel/index.json, data/validated/channel/statistics]
    params:
      [channel.series, channel.training_window, channel.lags,
       .ranflow/code.json: [channel-features]]
    outs: [data/features/channel/index.json, data/features/channel/training]

  channel-search:
    desc: Genetic search for each LS-SVM's kernel width and penalty.
    cmd: ranflow stage channel-search
    deps: [data/features/channel/training]
    params:
      [seed, channel.preset, channel.lags, channel.search, .ranflow/code.json: [channel-search]]
    outs: [models/channel/search, reports/channel/plots/search.csv]

  channel-train:
    desc: The LS-SVMs, the BP network and the baselines.
    cmd: ranflow stage channel-train
    deps: [data/features/channel/training, models/channel/search]
    params:
      [seed, channel.preset, channel.lags, channel.compare, channel.forecast.model,
       .ranflow/code.json: [channel-train]]
    outs: [models/channel/train]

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
    metrics:
      - reports/channel/metrics.json: {cache: false}

  channel-drift:
    desc: An Evidently report and a verdict for each stretch of a link after training.
    cmd: ranflow stage channel-drift
    deps:
      [data/validated/channel/statistics, data/features/channel/index.json, data/predicted/channel]
    params: [drift, .ranflow/code.json: [channel-drift]]
    outs: [reports/channel/drift]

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
    outs: [reports/channel/pages]

  report:
    desc: The front page.
    cmd: ranflow stage report
    deps:
      - data/validated/poi/index.json
      - data/features/poi/index.json
      - data/predicted/poi
      - reports/poi/set_aside.csv
      - reports/poi/metrics.json
      - reports/poi/drift
      - data/features/channel/index.json
      - data/predicted/channel
      - reports/channel/metrics.json
      - reports/channel/drift
      - reports/channel/pages
    params: [.ranflow/code.json: [report]]
    outs: [reports/index.html]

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
