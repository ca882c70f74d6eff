"""The CNN-biLSTM head and its result type."""
