# API list prices in US dollars for a million tokens, in the form of the setting `prices`.
# The source is LiteLLM 1.115.1's model_prices_and_context_window.json. It no longer has fast mode for
# Claude Opus 4.6 to 4.8, whose factors are those in ccusage. A retired model or rate keeps
# its last price on Anthropic's pricing page.
date: 2026-12-31
models:
  # Anthropic
  claude-fable-5-2: {input: 8, output: 40, cache_read: 0.2, cache_write: 10, cache_write_1h: 16, fast_factor: 2}
  claude-fable-5-1: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, cache_write_1h: 20}
  claude-fable-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, cache_write_1h: 20}
  claude-mythos-5-2: {input: 8, output: 40, cache_read: 0.2, cache_write: 10, cache_write_1h: 16, fast_factor: 2}
  claude-mythos-5-1: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, cache_write_1h: 20}
  claude-mythos-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, cache_write_1h: 20}
  claude-opus-5-5: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8, fast_factor: 2}
  claude-opus-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10, fast_factor: 2}
  claude-opus-4-8: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10, fast_factor: 2}
  claude-opus-4-7: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10, fast_factor: 6}
  claude-opus-4-6: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10, fast_factor: 6}
  claude-opus-4-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
  claude-opus-4-1: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, cache_write_1h: 30}
  claude-opus-4: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, cache_write_1h: 30}
  claude-3-opus: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, cache_write_1h: 30}
  claude-sonnet-5-5: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4}
  claude-sonnet-5: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, cache_write_1h: 4}
  claude-sonnet-4-6: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6}
  claude-sonnet-4-5: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6, long_context: {above: 200000, input_factor: 2, output_factor: 1.5}}
  claude-sonnet-4: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6, long_context: {above: 200000, input_factor: 2, output_factor: 1.5}}
  claude-3-7-sonnet: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6}
  claude-3-5-sonnet: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6}
  claude-haiku-5-5: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, cache_write_1h: 0.2, long_context: {above: 100000, input_factor: 5, output_factor: 5}}
  claude-haiku-4-5: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, cache_write_1h: 2}
  claude-3-5-haiku: {input: 0.8, output: 4, cache_read: 0.08, cache_write: 1, cache_write_1h: 1.6}
  claude-3-haiku: {input: 0.25, output: 1.25, cache_read: 0.03, cache_write: 0.3, cache_write_1h: 0.5}
  # OpenAI, whose fast mode is its priority processing
  gpt-6.3-astra: {input: 8, output: 40, cache_read: 0.4, cache_write: 10, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-6.2-astra: {input: 8, output: 40, cache_read: 0.4, cache_write: 10, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-6.2-sol: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-6.1-sol: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-6.1-terra: {input: 1, output: 5, cache_read: 0.05, cache_write: 1.25, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-6-astra: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-6-sol: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-6-luna: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-5.6: {input: 5, output: 30, cache_read: 0.5, cache_write: 6.25, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-5.6-sol: {input: 5, output: 30, cache_read: 0.5, cache_write: 6.25, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-5.6-terra: {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-5.6-luna: {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-5.5: {input: 5, output: 30, cache_read: 0.5, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2.5}
  gpt-5.5-pro: {input: 30, output: 180, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}}
  gpt-5.4: {input: 2.5, output: 15, cache_read: 0.25, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}, fast_factor: 2}
  gpt-5.4-pro: {input: 30, output: 180, long_context: {above: 272000, input_factor: 2, output_factor: 1.5}}
  gpt-5.4-mini: {input: 0.75, output: 4.5, cache_read: 0.075, fast_factor: 2}
  gpt-5.4-nano: {input: 0.2, output: 1.25, cache_read: 0.02}
  gpt-5.3-codex: {input: 1.75, output: 14, cache_read: 0.175, fast_factor: 2}
  gpt-5.2: {input: 1.75, output: 14, cache_read: 0.175, fast_factor: 2}
  gpt-5.2-codex: {input: 1.75, output: 14, cache_read: 0.175}
  gpt-5.2-pro: {input: 21, output: 168}
  gpt-5.1: {input: 1.25, output: 10, cache_read: 0.125, fast_factor: 2}
  gpt-5.1-codex: {input: 1.25, output: 10, cache_read: 0.125}
  gpt-5.1-codex-max: {input: 1.25, output: 10, cache_read: 0.125}
  gpt-5.1-codex-mini: {input: 0.25, output: 2, cache_read: 0.025}
  gpt-5: {input: 1.25, output: 10, cache_read: 0.125, fast_factor: 2}
  gpt-5-codex: {input: 1.25, output: 10, cache_read: 0.125}
  gpt-5-pro: {input: 15, output: 120}
  gpt-5-mini: {input: 0.25, output: 2, cache_read: 0.025, fast_factor: 1.8}
  gpt-5-nano: {input: 0.05, output: 0.4, cache_read: 0.005}
  gpt-4.1: {input: 2, output: 8, cache_read: 0.5, fast_factor: 1.75}
  gpt-4.1-mini: {input: 0.4, output: 1.6, cache_read: 0.1, fast_factor: 1.75}
  gpt-4.1-nano: {input: 0.1, output: 0.4, cache_read: 0.025, fast_factor: 2}
  gpt-4o: {input: 2.5, output: 10, cache_read: 1.25, fast_factor: 1.7}
  gpt-4o-2024-05-13: {input: 5, output: 15, fast_factor: 1.75}
  gpt-4o-mini: {input: 0.15, output: 0.6, cache_read: 0.075, fast_factor: 1.67}
  o4-mini: {input: 1.1, output: 4.4, cache_read: 0.275, fast_factor: 1.82}
  o3: {input: 2, output: 8, cache_read: 0.5, fast_factor: 1.75}
  o3-pro: {input: 20, output: 80}
  o3-mini: {input: 1.1, output: 4.4, cache_read: 0.55}
  o1: {input: 15, output: 60, cache_read: 7.5}
  # Google
  gemini-4-argon: {input: 4, output: 20, cache_read: 0.2}
  gemini-4-carbon: {input: 4, output: 20, cache_read: 0.2}
  gemini-4-neon: {input: 3, output: 15, cache_read: 0.15}
  gemini-4-hydrogen: {input: 1.5, output: 7.5, cache_read: 0.075}
  gemini-3.8-flash: {input: 0.75, output: 3.75, cache_read: 0.075}
  gemini-3.7-flash: {input: 0.75, output: 3.75, cache_read: 0.075}
  gemini-3.6-flash: {input: 0.75, output: 3.75, cache_read: 0.075}
  gemini-3.5-flash: {input: 1.5, output: 9, cache_read: 0.15}
  gemini-3.5-flash-lite: {input: 0.3, output: 2.5, cache_read: 0.03}
  gemini-3.1-pro-preview: {input: 2, output: 12, cache_read: 0.2, long_context: {above: 200000, input_factor: 2, output_factor: 1.5}}
  gemini-3.1-pro-preview-customtools: {input: 2, output: 12, cache_read: 0.2, long_context: {above: 200000, input_factor: 2, output_factor: 1.5}}
  gemini-3.1-flash-lite: {input: 0.25, output: 1.5, cache_read: 0.025}
  gemini-3.1-flash-lite-preview: {input: 0.25, output: 1.5, cache_read: 0.025}
  gemini-3-pro-preview: {input: 2, output: 12, cache_read: 0.2, long_context: {above: 200000, input_factor: 2, output_factor: 1.5}}
  gemini-3-flash-preview: {input: 0.5, output: 3, cache_read: 0.05}
  gemini-2.5-pro: {input: 1.25, output: 10, cache_read: 0.125, long_context: {above: 200000, input_factor: 2, output_factor: 1.5}}
  gemini-2.5-flash: {input: 0.3, output: 2.5, cache_read: 0.03}
  gemini-2.5-flash-lite: {input: 0.1, output: 0.4, cache_read: 0.01}
  # xAI
  grok-4.7: {input: 2, output: 6, cache_read: 0.5, long_context: {above: 200000, input_factor: 2, output_factor: 2}}
  grok-4.6: {input: 2, output: 6, cache_read: 0.5, long_context: {above: 200000, input_factor: 2, output_factor: 2}}
  grok-4.5: {input: 2, output: 6, cache_read: 0.3, long_context: {above: 200000, input_factor: 2, output_factor: 2}}
  grok-4.3: {input: 1.25, output: 2.5, cache_read: 0.2, long_context: {above: 200000, input_factor: 2, output_factor: 2}}
  grok-4.20: {input: 1.25, output: 2.5, cache_read: 0.2, long_context: {above: 200000, input_factor: 2, output_factor: 2}}
  # DeepSeek
  deepseek-v4-pro: {input: 1.32, output: 3.96, cache_read: 0.044}
  deepseek-v4-flash: {input: 0.3, output: 1.2, cache_read: 0.006}
  deepseek-flash: {input: 0.3, output: 1.2, cache_read: 0.006}
  deepseek-chat: {input: 0.28, output: 0.42, cache_read: 0.028}
  deepseek-reasoner: {input: 0.28, output: 0.42, cache_read: 0.028}
  # Moonshot AI
  kimi-k3.1-pro: {input: 2, output: 10, cache_read: 0.2, cache_write: 2, cache_write_1h: 4}
  kimi-k3: {input: 3, output: 15, cache_read: 0.3, cache_write: 3, cache_write_1h: 6}
  kimi-k2.7-code: {input: 0.95, output: 4, cache_read: 0.19}
  kimi-k2.6: {input: 0.95, output: 4, cache_read: 0.16}
  kimi-k2.5: {input: 0.6, output: 3, cache_read: 0.1}
  # Z.ai
  glm-5.4: {input: 1.4, output: 4.4, cache_read: 0.26}
  glm-5.3: {input: 1.4, output: 4.4, cache_read: 0.26}
  glm-5.3-flash: {input: 0.15, output: 0.5, cache_read: 0.03}
  glm-5.2: {input: 1.4, output: 4.4, cache_read: 0.26}
  glm-5.1: {input: 1.4, output: 4.4, cache_read: 0.26}
  glm-5: {input: 1, output: 3.2, cache_read: 0.2}
  glm-4.7: {input: 0.6, output: 2.2, cache_read: 0.11}
  glm-4.6: {input: 0.6, output: 2.2, cache_read: 0.11}
  glm-4.5: {input: 0.6, output: 2.2}
  glm-4.5-air: {input: 0.2, output: 1.1}
  # MiniMax
  MiniMax-M2.5: {input: 0.3, output: 1.2, cache_read: 0.03, cache_write: 0.375}
  MiniMax-M2.1: {input: 0.3, output: 1.2, cache_read: 0.03, cache_write: 0.375}
  MiniMax-M2: {input: 0.3, output: 1.2, cache_read: 0.03, cache_write: 0.375}
