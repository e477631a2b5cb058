"""What inference with transformers costs: its two phases as calls to time, and the bytes of the weights."""

from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig


@torch.no_grad()
def prefill(model: Any, prompt: Tensor) -> Tensor:
    return model(prompt[None].to(model.device), logits_to_keep=1).logits


def decode(model: Any, prompt: Tensor, tokens: int) -> Tensor:
    """Exactly `tokens` steps on from the prompt's first token, which is also what llama-bench times."""
    first = prompt[None, :1].to(model.device)
    greedy = GenerationConfig(max_new_tokens=tokens, min_new_tokens=tokens, do_sample=False, pad_token_id=0)
    return model.generate(first, attention_mask=torch.ones_like(first), generation_config=greedy)


def weight_bytes(model: Any) -> int:
    """With the scales that packed layers keep in buffers, and that bitsandbytes keeps beside its parameters."""
    tensors = {tensor.data_ptr(): tensor for tensor in model.state_dict().values() if isinstance(tensor, Tensor)}
    return sum(tensor.nbytes for tensor in tensors.values())
