"""GGUF models of any shape and tensor type, with generated weights. They say nothing sensible, and take as long."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from gpubook.chapters.quantization.predictor.shapes import Shape

CANDIDATES, SMALLEST, LARGEST = 2**15, 0.002, 0.05


@cache
def plausible_blocks(kind: str) -> NDArray[np.uint8]:
    """Random bytes are a block of any type. Those that decode to weights of a usual size are kept."""
    tensor_type, rng = gguf.GGMLQuantizationType[kind], np.random.default_rng(0)
    blocks = rng.integers(256, size=(CANDIDATES, gguf.GGML_QUANT_SIZES[tensor_type][1]), dtype=np.uint8)
    with np.errstate(all="ignore"):
        size = np.sqrt(np.square(gguf.dequantize(blocks, tensor_type)).mean(1))
    return blocks[(size > SMALLEST) & (size < LARGEST)]


def write_generated(file: Path, shape: Shape, kinds: str | Callable[[str], str]) -> None:
    """A Llama with one tensor type, or one for each matrix's name. It is written a tensor at a time."""
    kind_of = kinds if callable(kinds) else lambda _: kinds
    writer, rng = gguf.GGUFWriter(file, "llama"), np.random.default_rng(0)
    writer.add_block_count(shape.layers)
    writer.add_context_length(4096)
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(shape.hidden)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.kv_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_vocab_size(shape.vocabulary)
    writer.add_tokenizer_model("none")
    matrices = dict.fromkeys(
        ["token_embd"] if shape.tied else ["token_embd", "output"], (shape.vocabulary, shape.width)
    )
    matrices |= {f"blk.{at}.{name}": sides for at in range(shape.layers) for name, sides in shape.matrices.items()}
    norms = ["output_norm", *(f"blk.{at}.{part}_norm" for at in range(shape.layers) for part in ("attn", "ffn"))]
    ones, row_bytes = np.ones(shape.width, np.float32), {}
    for name in norms:
        writer.add_tensor_info(f"{name}.weight", ones.shape, ones.dtype, ones.nbytes)
    for name, (outputs, inputs) in matrices.items():
        tensor_type = gguf.GGMLQuantizationType[kind_of(name)]
        row = row_bytes[name] = gguf.quant_shape_to_byte_shape((inputs,), tensor_type)[0]
        writer.add_tensor_info(f"{name}.weight", (outputs, row), np.dtype(np.uint8), outputs * row, tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for _ in norms:
        writer.write_tensor_data(ones)
    for name, (outputs, _) in matrices.items():
        blocks = plausible_blocks(kind_of(name))
        rows = blocks[rng.integers(len(blocks), size=(min(outputs, 256), row_bytes[name] // blocks.shape[1]))]
        writer.write_tensor_data(np.resize(rows, (outputs, row_bytes[name])))
    writer.close()
