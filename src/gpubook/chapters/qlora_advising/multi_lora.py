"""One base model that decodes for many adapters in one batch, and the peers that it is timed against."""

import copy
import inspect
import math
from collections.abc import Callable
from typing import Any

import torch
from peft import get_peft_model
from torch import Tensor, nn
from transformers import DynamicCache, LlamaModel

from gpubook.chapters.qlora_advising.adapters import lora_config
from gpubook.chapters.qlora_advising.sgmv import has_kernel, operator
from gpubook.errors import RunFailed

PATTERNS = ("distinct", "uniform", "skewed", "identical")
PROMPT_TOKENS = 32
# transformers renamed it between the oldest and the newest version that we support.
CACHE_ARGUMENT = "cache" if "cache" in inspect.signature(LlamaModel.forward).parameters else "past_key_values"
Step = Callable[[], Tensor]


def popularity(pattern: str, requests: int) -> list[int]:
    """Each request's adapter under one of Punica's four patterns, sorted."""
    if pattern == "skewed":  # Each adapter has 1.5 times the requests of the one before.
        owners: list[int] = []
        for adapter in range(requests):
            owners += [adapter] * min(requests - len(owners), int(1.5**adapter))
        return owners
    adapters = {"distinct": requests, "uniform": math.ceil(math.sqrt(requests)), "identical": 1}[pattern]
    return [request * adapters // requests for request in range(requests)]


def twin(model: Any) -> Any:
    """A model with modules of its own and the very same weights."""
    return copy.deepcopy(model, {id(weight): weight for weight in model.parameters()})


def with_random_adapters(base: Any, count: int, rank: int, seed: int) -> Any:
    """A peft model with adapters "0", "1" and so on. B is not zero, or every way of serving them would agree."""
    torch.manual_seed(seed)
    model = get_peft_model(twin(base), lora_config(rank, 2 * rank), adapter_name="0", autocast_adapter_dtype=False)
    for index in range(1, count):
        model.add_adapter(str(index), lora_config(rank, 2 * rank), autocast_adapter_dtype=False)
    for name, weight in model.requires_grad_(False).named_parameters():
        if "lora_B" in name:
            weight.normal_(std=0.1 / math.sqrt(rank))
    return model.eval()


class MultiLoraLinear(nn.Module):
    def __init__(self, layer: Any, server: "Server", method: str) -> None:
        super().__init__()
        a = torch.stack([down.weight for down in layer.lora_A.values()])
        b = torch.stack([up.weight.T * layer.scaling[name] for name, up in layer.lora_B.items()])
        self.server, self.add_updates = server, operator(method, a, b)
        self.shared = layer.base_layer.forward

    def forward(self, x: Tensor) -> Tensor:
        return self.add_updates(self.shared(x), x, self.server.owners)


class Server:
    """`base` with all the adapters of the peft model `adapted`, applied by `method`: sgmv, gather or loop."""

    def __init__(self, base: Any, adapted: Any, method: str) -> None:
        self.model, self.adapters = twin(base), len(adapted.peft_config)
        for name, layer in adapted.get_base_model().named_modules():
            if hasattr(layer, "lora_A"):
                self.model.set_submodule(name, MultiLoraLinear(layer, self, method))

    def __call__(self, ids: Tensor, owners: list[int], **options: Any) -> Any:
        # The kernel trusts these indices.
        if len(owners) != len(ids) or not all(0 <= owner < self.adapters for owner in owners):
            raise ValueError(f"each request needs one adapter, numbered from 0 to {self.adapters - 1}")
        self.owners = torch.tensor(owners, device=ids.device)
        return self.model(ids, **options)


def decode_step(forward: Callable[..., Any], ids: Tensor) -> Step:
    """Read all but the last column of `ids` as prompts. The step decodes that column, and can be repeated."""
    cache = DynamicCache()
    options = {CACHE_ARGUMENT: cache, "use_cache": True, "logits_to_keep": 1}
    with torch.no_grad():
        forward(ids[:, :-1], **options)
    newest = ids[:, -1:].contiguous()

    @torch.no_grad()
    def step() -> Tensor:
        logits = forward(newest, **options).logits
        cache.crop(-1)
        return logits[:, 0]

    return step


def mixed_step(server: Server, ids: Tensor, owners: list[int]) -> Step:
    return decode_step(lambda tokens, **options: server(tokens, owners, **options), ids)


def peft_step(adapted: Any, ids: Tensor, owners: list[int]) -> Step:
    names = [str(owner) for owner in owners]
    return decode_step(lambda tokens, **options: adapted(tokens, adapter_names=names, **options), ids)


def one_at_a_time_step(server: Server, ids: Tensor, owners: list[int]) -> Step:
    """The paper's baseline: only requests for the same adapter share a batch. Switching costs it nothing here."""
    sizes = [owners.count(adapter) for adapter in sorted(set(owners))]
    groups = zip(sorted(set(owners)), ids.split(sizes), strict=True)
    steps = [mixed_step(server, rows, [adapter] * len(rows)) for adapter, rows in groups]
    return lambda: torch.cat([step() for step in steps])


class Workload:
    """A batch of random prompts and as many random adapters, with every way of serving them."""

    def __init__(self, base: Any, requests: int, rank: int, seed: int) -> None:
        self.adapted = with_random_adapters(base, requests, rank, seed)
        self.gather = Server(base, self.adapted, "gather")
        self.best = Server(base, self.adapted, "sgmv") if has_kernel(base.device) else self.gather
        self.ids = torch.randint(base.config.vocab_size, (requests, PROMPT_TOKENS + 1), device=base.device)
        self.bare = decode_step(base, self.ids)
        self.base_bytes, self.all_bytes = (sum(w.nbytes for w in model.parameters()) for model in (base, self.adapted))

    def arms(self, pattern: str) -> dict[str, Step]:
        owners = popularity(pattern, len(self.ids))
        arms = {
            "base": self.bare,
            "mixed": mixed_step(self.best, self.ids, owners),
            "peft": peft_step(self.adapted, self.ids, owners),
            "one_at_a_time": one_at_a_time_step(self.best, self.ids, owners),
        }
        return arms if self.best is self.gather else arms | {"gather": mixed_step(self.gather, self.ids, owners)}


def logit_gaps(logits: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each request's distance from peft's logits, as a share of the distance that its adapter moves them."""
    centred = {arm: rows.float() - rows.float().mean(-1, keepdim=True) for arm, rows in logits.items()}
    effect = (centred["peft"] - centred.pop("base")).norm(dim=-1)
    return {arm: (rows - centred["peft"]).norm(dim=-1) / effect for arm, rows in centred.items()}


def require_equal_logits(logits: dict[str, Tensor]) -> None:
    """In fp32, every request must agree. No adapter at all would be at a gap of 1, and a wrong one further.

    In 16 bits, rounding alone puts peft a fifth of the effect away from its own fp32 logits, and single requests
    further. So there this can only catch a fault that touches most of the batch.
    """
    exact = logits["peft"].dtype == torch.float32
    for arm, gaps in logit_gaps(logits).items():
        gap, allowed = (gaps.max(), 1e-3) if exact else (gaps.median(), 0.5)
        if not gap <= allowed:
            raise RunFailed(f"serving by {arm} departs from peft's logits by {gap:.2g} of the adapters' effect")
