"""Compiles kernels to WebAssembly for `wasm_backend`, from the LLVM IR that Numba has made of them."""
