"""Pretrained models in fewer bits: integer grids, GPTQ, packed layers, GGUF files, and llama.cpp to run them."""
