"""What kind of model a reader has named, and so which runtimes can take it. It reads a config, and never weights."""

from pathlib import Path
from typing import Literal

from gpubook.chapters.quantization.predictor.shapes import is_gguf, read_config
from gpubook.errors import BadInput
from gpubook.quantized.presets import ARCHITECTURES

Kind = Literal["transformers", "gguf", "mlx"]
CAUSAL = ("ForCausalLM", "LMHeadModel")


def kind_of(source: str) -> Kind:
    if is_gguf(source):
        with Path(source).open("rb") as file:
            if file.read(4) != b"GGUF":
                raise BadInput(f"{source}: it does not begin as a GGUF file does; was the download cut short?")
        if "-of-" in Path(source).stem[-10:]:
            raise BadInput(f"{source}: it is one part of a model; join the parts with `llama-gguf-split --merge`")
        return "gguf"
    config = read_config(source)
    if not all(str(name).endswith(CAUSAL) for name in config.get("architectures") or []):
        named = f"{config['architectures'][0]} ({config['model_type']})"
        raise BadInput(f"{source}: the architecture {named} is not supported; it must be a causal language model")
    if "quantization" in config:
        return "mlx"
    if config.get("quantization_config"):
        raise BadInput(f"{source}: it is already quantized for transformers; give the model that it was made from")
    return "transformers"


def require_writable(source: str) -> None:
    if (family := read_config(source)["model_type"]) not in ARCHITECTURES:
        raise BadInput(
            f"{source}: the architecture {family!r} is not supported for GGUF, only {', '.join(ARCHITECTURES)}; give a "
            "GGUF file of it, or leave llama.cpp out with `-p formats bnb-nf4,torch-int4`"
        )
