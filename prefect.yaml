# `prefect deploy --all` registers the flow with a process work pool called ranflow, whose worker
# runs it in this folder.
name: ranflow

deployments:
  - name: weekly
    entrypoint: flows/weekly.py:weekly
    concurrency_limit: 1
    schedules:
      - cron: "0 6 * * 1"
        timezone: UTC
    work_pool:
      name: ranflow
