"""The loader for compiled CPU kernels."""
