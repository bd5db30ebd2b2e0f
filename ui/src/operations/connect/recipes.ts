/** How each tool is pointed at this server. */

export interface Recipe {
  install: string;
  configure: (url: string, token: string) => string;
  outcome: string;
}

export const RECIPES = {
  Airflow: {
    install: "Install the OpenLineage provider, and set these wherever the scheduler and the workers run.",
    configure: (url, apiKey) => `pip install apache-airflow-providers-openlineage

export AIRFLOW__OPENLINEAGE__NAMESPACE=airflow
export AIRFLOW__OPENLINEAGE__TRANSPORT='${JSON.stringify({ type: "http", url, auth: { type: "api_key", apiKey } })}'`,
    outcome: "Restart Airflow and run a DAG. The DAGs need no change.",
  },
  Spark: {
    install: "Add the OpenLineage listener to the job. With Scala 2.13, as in Spark 4, the package ends in _2.13.",
    configure: (url, token) => `spark-submit \\
  --packages io.openlineage:openlineage-spark_2.12:1.47.1 \\
  --conf spark.extraListeners=io.openlineage.spark.agent.OpenLineageSparkListener \\
  --conf spark.openlineage.namespace=spark \\
  --conf spark.openlineage.transport.type=http \\
  --conf spark.openlineage.transport.url=${url} \\
  --conf spark.openlineage.transport.auth.type=api_key \\
  --conf spark.openlineage.transport.auth.apiKey=${token} \\
  your_job.py`,
    outcome: "Each read and write is reported, with its column lineage.",
  },
  dbt: {
    install: "Install the OpenLineage wrapper, and run dbt-ol in place of dbt.",
    configure: (url, token) => `pip install openlineage-dbt

export OPENLINEAGE_URL=${url}
export OPENLINEAGE_API_KEY=${token}
export OPENLINEAGE_NAMESPACE=dbt
dbt-ol build`,
    outcome: "Models and tests are reported when the build ends.",
  },
  "Anything else": {
    install: "Any program can post an OpenLineage event. This one registers a table, as a trial.",
    configure: (url, token) => `curl ${url}/api/v1/lineage \\
  -H 'Authorization: Bearer ${token}' \\
  -H 'Content-Type: application/json' \\
  -d '{"eventTime": "${new Date().toISOString().slice(0, 10)}T00:00:00Z", "producer": "https://example.org/trial",
       "dataset": {"namespace": "postgres://db.example.org:5432", "name": "trial.public.orders"}}'`,
    outcome: "OpenLineage’s Python client needs only OPENLINEAGE_URL and OPENLINEAGE_API_KEY.",
  },
} satisfies Record<string, Recipe>;

export type Tool = keyof typeof RECIPES;
