"""A model in MLX, through mlx-lm. Import this only where that is installed."""

import copy
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import mlx.core as mx
import numpy as np
import torch
from huggingface_hub import snapshot_download
from mlx import nn
from mlx.utils import tree_flatten
from mlx_lm import utils
from mlx_lm.generate import generate_step
from mlx_lm.models.cache import make_prompt_cache
from torch import Tensor

from gpubook.chapters.quantization.formats import MLX_GROUP
from gpubook.chapters.quantization.predictor.shapes import read_config
from gpubook.errors import RunFailed, one_line
from gpubook.measure.peers import CPU
from gpubook.models.pretrained import load_config, load_model


def has_gpu() -> bool:
    return bool(mx.default_device().type == mx.gpu)


@dataclass(frozen=True)
class MlxModel:
    model: Any

    @classmethod
    def load(cls, source: str) -> Self:
        config = read_config(source)
        with tempfile.TemporaryDirectory(prefix="gpubook-") as scratch:
            if "quantization" not in config:
                # By way of transformers, which reads every kind of checkpoint. mlx-lm wants GPT-2 without its head.
                dense, folder = load_model(source, CPU, four_bit=False, dtype=torch.float32), Path(scratch)
                (dense.base_model if config["model_type"] == "gpt2" else dense).save_pretrained(folder)
                config = {"n_ctx": config.get("n_positions"), **config, **_older_rope_keys(load_config(source))}
                del dense
            elif not (folder := Path(source)).exists():
                folder = Path(snapshot_download(source, allow_patterns=["*.json", "*.safetensors"]))
            try:
                model = utils.load_model(folder, model_config=config)[0]
            except (ValueError, TypeError, OSError) as error:
                raise RunFailed(f"mlx-lm cannot load the model: {one_line(error)[:300]}") from error
        if "quantization" not in config and has_gpu():  # Its CPU kernels are several times slower in 16 bits.
            model.set_dtype(mx.bfloat16 if load_config(source).dtype == torch.bfloat16 else mx.float16)
        return cls(model)

    def quantized(self, bits: int) -> Self:
        """As mlx_lm.convert does: every matrix whose rows divide into groups, the embedding too."""

        def divides(_: str, layer: Any) -> bool:
            return hasattr(layer, "to_quantized") and layer.weight.shape[-1] % MLX_GROUP == 0

        nn.quantize(model := copy.deepcopy(self.model), MLX_GROUP, bits, class_predicate=divides)
        mx.eval(model.parameters())
        return type(self)(model)

    @property
    def bytes(self) -> int:
        return sum(weight.nbytes for _, weight in tree_flatten(self.model.parameters()))

    @property
    def bits(self) -> float:
        return float(utils.compute_bits_per_weight(self.model))

    def logits(self, window: Tensor) -> Tensor:
        return torch.from_numpy(np.array(self.model(mx.array(window[None].tolist()))[0].astype(mx.float32)))

    def prefill(self, prompt: Tensor) -> None:
        """MLX is lazy, so asking only for the cache leaves out the head, as the other runtimes do."""
        self.model(mx.array(prompt[None].tolist()), cache=(cache := make_prompt_cache(self.model)))
        mx.eval([layer.state for layer in cache])

    def decode(self, prompt: Tensor, tokens: int) -> None:
        # It computes one token ahead of the one that it yields.
        list(generate_step(mx.array(prompt[:1].tolist()), self.model, max_tokens=tokens - 1))
        mx.synchronize()


def _older_rope_keys(config: Any) -> dict[str, Any]:
    """Where mlx-lm looks for them. Finding none, it would take a default base and say nothing."""
    rope = getattr(config, "rope_parameters", None) or {}
    scaling = {"rope_scaling": rope} if rope.get("rope_type", "default") != "default" else {}
    return {"rope_theta": rope["rope_theta"], **scaling} if "rope_theta" in rope else {}
