stages:
  validate:
    cmd: python steps.py validate
    deps: [data/raw/kpi, data/raw/mdt]
    outs: [counters.parquet, samples.parquet]
  features:
    cmd: python steps.py features
    deps: [counters.parquet, samples.parquet, data/raw/places]
    outs: [features.parquet, training.parquet]
  reduce:
    cmd: python steps.py reduce
    deps: [training.parquet]
    outs: [reducer.joblib]
  search:
    cmd: python steps.py search
    deps: [training.parquet, reducer.joblib]
    outs: [genes.joblib]
  train:
    cmd: python steps.py train
    deps: [training.parquet, reducer.joblib, genes.joblib]
    outs: [networks.joblib]
  predict:
    cmd: python steps.py predict
    deps: [features.parquet, reducer.joblib, networks.joblib]
    outs: [grades.csv]
  drift:
    cmd: python steps.py drift
    deps: [grades.csv]
    outs: [drift]
