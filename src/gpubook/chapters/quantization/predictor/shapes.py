"""The sizes of a dense transformer, from its name, its config or its GGUF file. No weights are read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpubook.errors import BadInput, RunFailed, one_line

# Families whose blocks are plain attention and one feed-forward layer, as transformers and llama.cpp name them.
DENSE = ("llama", "mistral", "qwen2", "qwen3", "gemma", "gemma2", "phi3", "gpt2")


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    hidden: int
    heads: int
    kv_heads: int
    head_width: int
    vocabulary: int
    tied: bool = False
    gated: bool = True

    @property
    def matrices(self) -> dict[str, tuple[int, int]]:
        """One block's, as (outputs, inputs), by llama.cpp's names."""
        queries, keys = self.heads * self.head_width, self.kv_heads * self.head_width
        attention = {"attn_q": queries, "attn_k": keys, "attn_v": keys}
        widening = dict.fromkeys(["ffn_gate", "ffn_up"] if self.gated else ["ffn_up"], self.hidden)
        from_width = {name: (outputs, self.width) for name, outputs in (attention | widening).items()}
        return from_width | {"attn_output": (self.width, queries), "ffn_down": (self.width, self.hidden)}

    @property
    def block_weights(self) -> int:
        return self.layers * sum(outputs * inputs for outputs, inputs in self.matrices.values())

    @property
    def head_weights(self) -> int:
        return self.vocabulary * self.width

    def cache_bytes(self, tokens: int) -> int:
        """Keys and values in fp16."""
        return 2 * 2 * self.layers * self.kv_heads * self.head_width * tokens


# From each model's config.json.
KNOWN = {
    "Llama-2-7B": Shape(32, 4096, 11008, 32, 32, 128, 32000),
    "Llama-3-8B": Shape(32, 4096, 14336, 32, 8, 128, 128256),
    "Llama-3-70B": Shape(80, 8192, 28672, 64, 8, 128, 128256),
    "Llama-3-405B": Shape(126, 16384, 53248, 128, 8, 128, 128256),
}


def shape_of(model: Any) -> Shape:
    """`model` is a name in KNOWN, a hub id, a folder, a config.json, a GGUF file, or a config as a dict or object."""
    if isinstance(model, Shape):
        return model
    if not isinstance(model, str | Path):
        return _from_config(model if isinstance(model, dict) else model.to_dict())
    if known := next((shape for name, shape in KNOWN.items() if name.lower() == str(model).lower()), None):
        return known
    return _from_gguf(Path(model).expanduser()) if is_gguf(str(model)) else _from_config(read_config(str(model)))


def is_gguf(source: str) -> bool:
    return source.lower().endswith(".gguf")


def read_config(source: str) -> dict[str, Any]:
    path = Path(source).expanduser()
    if not path.exists():
        from huggingface_hub import hf_hub_download

        try:
            path = Path(hf_hub_download(source, "config.json"))
        except Exception as error:  # The HTTP client, and so its kinds of error, depends on the hub library's version.
            cause = one_line(error)[:200]
            raise RunFailed(
                f"{source!r} is not on this disk, and the hub gave no config.json for it: {cause}"
            ) from error
    try:
        config = json.loads((path / "config.json" if path.is_dir() else path).read_bytes())
    except (OSError, ValueError) as error:
        raise BadInput(f"{source}: cannot read its config.json: {getattr(error, 'strerror', None) or error}") from error
    if not isinstance(config, dict) or not isinstance(config.get("model_type"), str):
        raise BadInput(f"{source}: its config.json names no model_type")
    return config


def _from_config(config: dict[str, Any]) -> Shape:
    family = _dense(config.get("model_type"))
    try:
        if family == "gpt2":
            width, heads = config["n_embd"], config["n_head"]
            hidden = config.get("n_inner") or 4 * width
            return Shape(
                config["n_layer"], width, hidden, heads, heads, width // heads, config["vocab_size"], True, False
            )
        width, heads = config["hidden_size"], config["num_attention_heads"]
        return Shape(
            config["num_hidden_layers"],
            width,
            config["intermediate_size"],
            heads,
            config.get("num_key_value_heads") or heads,
            config.get("head_dim") or width // heads,
            config["vocab_size"],
            config.get("tie_word_embeddings", family.startswith("gemma")),
        )
    except KeyError as error:
        raise BadInput(f"the model's config has no {error}") from None


def _from_gguf(file: Path) -> Shape:
    from gpubook.quantized.gguf_files import open_gguf

    reader = open_gguf(file)
    fields = {name: field.contents() for name, field in reader.fields.items() if len(field.data) == 1}
    family = _dense(fields.get("general.architecture"))
    sizes = {name.removeprefix(f"{family}."): value for name, value in fields.items()}
    if sizes.get("expert_count"):
        _dense(f"{family} with experts")
    tensors = {tensor.name: tensor for tensor in reader.tensors}
    try:
        width, heads = sizes["embedding_length"], sizes["attention.head_count"]
        return Shape(
            sizes["block_count"],
            width,
            sizes["feed_forward_length"],
            heads,
            sizes.get("attention.head_count_kv", heads),
            sizes.get("attention.key_length", width // heads),
            int(tensors["token_embd.weight"].shape[1]),
            "output.weight" not in tensors,
            family != "gpt2",
        )
    except KeyError as error:
        raise BadInput(f"{file.name}: it has no {error}") from None


def _dense(family: Any) -> str:
    if family not in DENSE:
        raise BadInput(f"the predictor does not know the architecture {family!r}, only {', '.join(DENSE)}")
    return family
