"""What a model in a format stores, and what one token asks of a device."""

from dataclasses import dataclass

import gguf

from gpubook.chapters.quantization.formats import MLX_BITS, MLX_GROUP, canonical
from gpubook.chapters.quantization.predictor.devices import GIB
from gpubook.chapters.quantization.predictor.shapes import KNOWN, Shape
from gpubook.errors import BadInput
from gpubook.quantized.presets import K_BLOCK, PRESETS

# What llama.cpp gives a row that does not divide into blocks of 256. The other such types become IQ4_NL.
FALLBACKS = {"Q4_K": "Q5_0", "Q5_K": "Q5_1", "Q6_K": "Q8_0"}


@dataclass(frozen=True)
class Part:
    """Matrices that are timed as the tensor type `kind`."""

    kind: str
    weights: int
    bits: float

    @property
    def bytes(self) -> float:
        return self.weights * self.bits / 8


@dataclass(frozen=True)
class Work:
    """Every token reads the blocks and the head. `embedding` is stored beside them, and is empty if it is the head."""

    shape: Shape
    blocks: Part
    head: Part
    embedding: Part

    @property
    def file_bytes(self) -> float:
        return self.blocks.bytes + self.head.bytes + self.embedding.bytes

    def bytes_read(self, context: int) -> float:
        return self.blocks.bytes + self.head.bytes + self.shape.cache_bytes(context)

    def prefill_flops(self, context: int) -> float:
        """For the mean token of a prompt, which attends to half of it. Only the last token meets the head."""
        return 2 * self.blocks.weights + 2 * self.shape.layers * self.shape.heads * self.shape.head_width * context


def type_bits(kind: str) -> float:
    weights, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[kind]]
    return 8 * size / weights


def work_of(shape: Shape, format: str) -> Work:
    name, sizes = canonical(format), (shape.block_weights, shape.head_weights, 0 if shape.tied else shape.head_weights)
    if name in MLX_BITS:  # A 16-bit scale and offset to a group, which is the layout of Q4_1 but for its size.
        return Work(shape, *(Part("Q4_0", weights, MLX_BITS[name] + 32 / MLX_GROUP) for weights in sizes))
    if name not in PRESETS:
        raise BadInput(f"the predictor covers llama.cpp's and MLX's formats, and not {name}")
    preset, llama = PRESETS[name], KNOWN["Llama-3-8B"]
    # A preset widens some matrices. How much that adds is read off the size that it gives Llama-3-8B.
    ends = llama.head_weights * (type_bits(preset.head) + type_bits(preset.embedding))
    extra = (8 * GIB * preset.llama_8b_gib - ends) / llama.block_weights - type_bits(preset.body)
    body, head, embedding = (_stored_as(kind, shape.width) for kind in preset[:3])
    blocks = Part(body, sizes[0], type_bits(body) + max(extra, 0))
    return Work(shape, blocks, Part(head, sizes[1], type_bits(head)), Part(embedding, sizes[2], type_bits(embedding)))


def _stored_as(kind: str, width: int) -> str:
    in_large_blocks = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[kind]][0] == K_BLOCK
    return FALLBACKS.get(kind, "IQ4_NL") if in_large_blocks and width % K_BLOCK else kind
