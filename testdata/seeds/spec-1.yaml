nodes:
  - {id: api, agent: general-purpose, model: sonnet, prompt: Write the endpoint}
  - {id: docs, description: Document it, depends_on: [api]}
config: {max_parallel: 4, failure_strategy: retry, retry_count: 2, timeout_per_node: 300}
