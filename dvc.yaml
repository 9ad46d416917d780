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
      - data/features/poi/index.json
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
