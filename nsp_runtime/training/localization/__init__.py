"""Training and evaluation of the localization SVMs and fusion weights."""
