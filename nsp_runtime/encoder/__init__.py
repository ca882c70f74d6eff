"""The protein language model (ESM-1b or ESM-2): loading, batching and inference."""
