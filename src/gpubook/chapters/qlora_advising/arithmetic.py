"""What a Llama-shaped model should cost, worked out from its configuration alone."""

from collections.abc import Sequence
from typing import Any

from gpubook.chapters.qlora_advising.encoding import Example

NF4_BITS = 4 + 8 / 64 + 32 / (64 * 256)


def projection_shapes(config: Any) -> list[tuple[int, int]]:
    """Inputs and outputs of q, k, v, o, gate, up and down, in every layer."""
    width, inner, head = config.hidden_size, config.intermediate_size, _head_width(config)
    queries, keys = config.num_attention_heads * head, config.num_key_value_heads * head
    layer = [(width, queries), (width, keys), (width, keys), (queries, width), *[(width, inner)] * 2, (inner, width)]
    return layer * config.num_hidden_layers


def projection_weights(config: Any) -> int:
    return sum(inputs * outputs for inputs, outputs in projection_shapes(config))


def other_weights(config: Any) -> int:
    """Embeddings, output head and norms, which stay unquantized."""
    tables = 1 if config.tie_word_embeddings else 2
    return (tables * config.vocab_size + 2 * config.num_hidden_layers + 1) * config.hidden_size


def adapter_weights(config: Any, rank: int) -> int:
    return sum(rank * (inputs + outputs) for inputs, outputs in projection_shapes(config))


def model_bytes(config: Any, projection_bits: float, other_bits: int = 16) -> float:
    return (projection_weights(config) * projection_bits + other_weights(config) * other_bits) / 8


def training_flops(config: Any, rank: int, batch: Sequence[Example]) -> float:
    """The products that a LoRA step needs. Padding, recomputation and unscored logits do not count."""
    tokens, labels = sum(len(e.ids) for e in batch), sum(e.labels for e in batch)
    layers = config.num_hidden_layers
    # A frozen weight is used twice, forward and for the input's gradient; an adapter's also gets its own gradient.
    per_token = [4 * inputs * outputs + 6 * rank * (inputs + outputs) for inputs, outputs in projection_shapes(config)]
    # After the last attention only scored positions matter, and the first layer's input needs no gradient.
    spared = (tokens - labels) * sum(per_token[-4:]) + tokens * sum(2 * i * o for i, o in projection_shapes(config)[:3])
    pairs = sum(len(e.ids) * (len(e.ids) + 1) / 2 for e in batch)
    attention = 12 * pairs * layers * config.num_attention_heads * _head_width(config)
    return tokens * sum(per_token) - spared + attention + 4 * labels * config.vocab_size * config.hidden_size


def _head_width(config: Any) -> int:
    return getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
