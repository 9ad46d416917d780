# `python flows/serve.py` serves these from a local server. `prefect deploy --all` sends them to a
# process work pool called ranflow instead, whose worker runs them in this folder.
name: ranflow

deployments:
  - name: weekly
    entrypoint: flows/weekly.py:weekly
    parameters: &parameters
      block: null  # where alerts go: a notification block, such as slack-webhook/radio-team
    schedules:
      - {cron: "0 6 * * 1", timezone: UTC}  # after the drop is due
    concurrency_limit: 1
    work_pool: {name: ranflow}

  - name: retrain
    entrypoint: flows/weekly.py:retrain
    parameters: *parameters
    concurrency_limit: 1
    work_pool: {name: ranflow}
