"""A causal language model's loss on windows of text."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from gpubook.errors import BadInput


def token_windows(tokenizer: Any, text: str, count: int, length: int, part: str) -> Tensor:
    """Up to `count` windows from the start of the text. Each begins with the token that the model expects there."""
    opening = [token for token in tokenizer.encode("a")[:1] if token == tokenizer.bos_token_id]
    fresh = length - len(opening)
    ids = tokenizer.encode(text[: 20 * count * length], add_special_tokens=False, verbose=False)
    if len(ids) < 2 * fresh:
        raise BadInput(
            f"the {part} part of the text has {len(ids)} tokens, and two windows take {2 * fresh}; "
            "give more text, or a smaller window_tokens"
        )
    return torch.tensor([opening + ids[at : at + fresh] for at in range(0, len(ids) - fresh + 1, fresh)][:count])


@torch.no_grad()
def window_losses(model: Any, windows: Tensor) -> list[float]:
    """Nats a token. Perplexity is e to the power of their mean."""
    return [
        functional.cross_entropy(model(window[None], use_cache=False).logits[0, :-1].float(), window[1:]).item()
        for window in windows.to(model.device)
    ]


def later_half(logits: Tensor) -> Tensor:
    """The log-probabilities that llama-perplexity scores in a window: those with half of it as context."""
    return logits[len(logits) // 2 : -1].float().log_softmax(-1).cpu()


def departures(found: Tensor, reference: Tensor, window: Tensor) -> dict[str, float]:
    """From two results of `later_half`: loss and KL divergence in nats a token, and top-1 agreement in percent."""
    return {
        "loss": functional.nll_loss(found, window[-len(found) :].cpu()).item(),
        "kl": functional.kl_div(found, reference, reduction="batchmean", log_target=True).item(),
        "same_top": 100 * (found.argmax(-1) == reference.argmax(-1)).float().mean().item(),
    }
