"""Device-specific kernels of the encoder.

To add a backend, subclass `ReferenceBackend` in a module of this package, override the
operations that it accelerates, and return it from `selection.select_backend`.
"""
