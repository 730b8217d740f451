"""Writes the viewer as static files, with our package and its kernels compiled to WebAssembly."""
