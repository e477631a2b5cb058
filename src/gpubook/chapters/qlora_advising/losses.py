"""The loss of every scored token in a batch: a short padded reference, and the packed path that training uses."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.fused import HeadLoss, LoraProjection, RmsNorm
from gpubook.models.pretrained import dense_weight

PACKABLE_FAMILIES = ("llama", "mistral", "qwen2", "qwen3")
# Above this length, keeping the attention weights for backward costs more memory than the speed is worth.
LONGEST_EXPLICIT_ATTENTION = 512


def token_losses(model: Any, examples: Sequence[Example], *, checkpointing: bool = False) -> Tensor:
    if can_pack(model.config, max(len(example.ids) for example in examples)):
        return packed_losses(model, examples, checkpointing=checkpointing)
    if checkpointing and not model.is_gradient_checkpointing:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    return padded_losses(model, examples)


def can_pack(config: Any, longest: int) -> bool:
    window = getattr(config, "sliding_window", None)
    return config.model_type in PACKABLE_FAMILIES and config.hidden_act == "silu" and longest <= (window or longest)


def padded_losses(model: Any, examples: Sequence[Example]) -> Tensor:
    """The reference, for any architecture: pad to the longest, and let transformers compute every logit."""
    ids = pad_sequence([torch.tensor(example.ids) for example in examples], batch_first=True).to(model.device)
    scored = pad_sequence([torch.tensor(example.scored) for example in examples], batch_first=True).to(model.device)
    # Pads follow the text, so causal attention hides them without a mask.
    logits = model(input_ids=ids, use_cache=False).logits[:, :-1]
    return F.cross_entropy(logits[scored[:, 1:]].float(), ids[:, 1:][scored[:, 1:]], reduction="none")


def packed_losses(model: Any, examples: Sequence[Example], *, checkpointing: bool = False) -> Tensor:
    """The same losses with the examples end to end in one row, and logits only where there is a label."""
    decoder, device = model.get_decoder(), model.device
    lengths = [len(example.ids) for example in examples]
    ids = torch.tensor([token for example in examples for token in example.ids], device=device)
    positions = torch.cat([torch.arange(length, device=device) for length in lengths])
    predicts = [scored for example in examples for scored in (*example.scored[1:], False)]
    rows = torch.tensor(predicts, device=device).nonzero()[:, 0]

    x = decoder.embed_tokens(ids)
    cos, sin = (table[0, :, None] for table in decoder.rotary_emb(x, positions[None]))
    # With the sign moved into the table, rotating a head's halves is one roll.
    sin = torch.cat([-sin.chunk(2, -1)[0], sin.chunk(2, -1)[1]], -1)
    for layer in decoder.layers:
        # After the last attention, an unscored position affects nothing.
        keep = rows if layer is decoder.layers[-1] else None
        block = partial(_block, layer, lengths=lengths, cos=cos, sin=sin, keep=keep)
        x = checkpoint(block, x, use_reentrant=False) if checkpointing else block(x)
    return HeadLoss.apply(_norm(decoder.norm, x), model.get_output_embeddings().weight, ids[rows + 1])


def _block(layer: Any, x: Tensor, *, lengths: list[int], cos: Tensor, sin: Tensor, keep: Tensor | None) -> Tensor:
    attention, mlp = layer.self_attn, layer.mlp
    normed = _norm(layer.input_layernorm, x)
    q, k, v = (
        _project(projection, normed).view(len(x), -1, attention.head_dim)
        for projection in (attention.q_proj, attention.k_proj, attention.v_proj)
    )
    if hasattr(attention, "q_norm"):
        q, k = _norm(attention.q_norm, q), _norm(attention.k_norm, k)
    q, k = (torch.addcmul(t * cos, t.roll(attention.head_dim // 2, -1), sin) for t in (q, k))
    # One call a conversation, so none can attend to another.
    pieces = zip(q.split(lengths), k.split(lengths), v.split(lengths), strict=True)
    mixed = torch.cat([_attend(*piece) for piece in pieces]).flatten(1)
    if keep is not None:
        x, mixed = x[keep], mixed[keep]
    x = x + _project(attention.o_proj, mixed)
    normed = _norm(layer.post_attention_layernorm, x)
    return x + _project(mlp.down_proj, F.silu(_project(mlp.gate_proj, normed)) * _project(mlp.up_proj, normed))


def _attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Causal attention within one conversation. Shapes are (tokens, heads, width)."""
    length, heads, width = q.shape
    q, k, v = q.transpose(0, 1), k.transpose(0, 1), v.transpose(0, 1)
    if q.device.type == "cpu" and q.dtype == torch.bfloat16 and length <= LONGEST_EXPLICIT_ATTENTION:
        # On a CPU the fused kernel's bf16 backward pass is several times slower than these two products.
        future = torch.full((length, length), -torch.inf, dtype=q.dtype).triu_(1).repeat(heads // len(k), 1)
        scores = torch.baddbmm(future, q.reshape(len(k), -1, width), k.contiguous().mT, alpha=width**-0.5)
        return (scores.softmax(-1) @ v.contiguous()).view(heads, length, width).transpose(0, 1)
    # Repeated by hand: given grouped heads, a T4 falls back to the kernel that stores every score.
    k, v = (t.repeat_interleave(heads // len(t), 0) for t in (k, v))
    return F.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=True)[0].transpose(0, 1)


def _project(layer: Any, x: Tensor) -> Tensor:
    if not hasattr(layer, "lora_A") or layer.disable_adapters:
        base = getattr(layer, "base_layer", layer)
        return F.linear(x, dense_weight(base), None if base.bias is None else base.bias.to(x.dtype))
    (name,) = layer.active_adapters
    a, b = layer.lora_A[name].weight, layer.lora_B[name].weight
    return LoraProjection.apply(x, a, b, layer.scaling[name], layer.base_layer)


def _norm(norm: Any, x: Tensor) -> Tensor:
    return RmsNorm.apply(x, norm.weight, norm.variance_epsilon)
