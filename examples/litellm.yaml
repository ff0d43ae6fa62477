# A LiteLLM proxy that asks `hedgerow serve` about each request and each response.
model_list:
  - model_name: assistant
    litellm_params:
      model: openai/gpt-4o-mini

guardrails:
  - guardrail_name: hedgerow
    litellm_params:
      guardrail: generic_guardrail_api
      api_base: http://127.0.0.1:8787
      api_key: os.environ/HEDGEROW_SERVE_TOKEN
      mode: [pre_call, post_call]
      default_on: true
      # Without these, LiteLLM streams text before it asks, and drops hedges and redactions.
      streaming_transform_mode: incremental_diff
      streaming_buffer_until_moderated: true
      streaming_end_of_stream_only: true
