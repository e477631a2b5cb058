import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_models import save_tiny_model
from torch.nn import functional as F

from gpubook.chapters.qlora_advising import fused, losses
from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.gradient_check import lora_gradient
from gpubook.models.pretrained import load_model

CPU = torch.device("cpu")


def awkward_batch():
    generator = torch.Generator().manual_seed(0)
    return [
        Example(torch.randint(600, (n,), generator=generator).tolist(), [i % 3 > 0 or i == n - 1 for i in range(n)])
        for n in (63, 2, 17, 1 + 64)
    ]


@pytest.mark.parametrize("family", losses.PACKABLE_FAMILIES)
@pytest.mark.parametrize("checkpointing", [False, True])
def test_packing_matches_transformers_in_loss_and_gradient(tmp_path, family, checkpointing):
    model, batch = (
        load_model(save_tiny_model(tmp_path, family), CPU, four_bit=True, dtype=torch.float32),
        awkward_batch(),
    )
    torch.testing.assert_close(
        losses.packed_losses(model, batch), losses.padded_losses(model, batch), rtol=0, atol=1e-4
    )
    ours = lora_gradient(model, batch, lambda *both: losses.packed_losses(*both, checkpointing=checkpointing))
    theirs = lora_gradient(model, batch, losses.padded_losses)
    assert (ours - theirs).norm() < 1e-4 * theirs.norm()


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_sixteen_bits_stay_close(tiny_model, base, dtype):
    ours = lora_gradient(load_model(tiny_model, CPU, four_bit=True, dtype=dtype), awkward_batch(), losses.packed_losses)
    assert torch.cosine_similarity(ours, lora_gradient(base, awkward_batch(), losses.padded_losses), dim=0) > 0.995


def test_packed_conversations_do_not_see_each_other(base):
    first, _, second, third = awkward_batch()
    alone = losses.packed_losses(base, [second])
    for neighbour in (first, third):
        torch.testing.assert_close(losses.packed_losses(base, [neighbour, second])[-len(alone) :], alone)
    run_together = Example(first.ids + second.ids, first.scored + second.scored)
    assert (losses.packed_losses(base, [run_together])[-len(alone) :] - alone).abs().max() > 0.1


def test_other_architectures_take_the_padded_path(tmp_path):
    model = load_model(save_tiny_model(tmp_path, "gpt2"), CPU, four_bit=True, dtype=torch.float32)
    example = awkward_batch()[0]
    ids = torch.tensor([example.ids])
    expected = model(ids, labels=ids.masked_fill(~torch.tensor([example.scored]), -100)).loss
    torch.testing.assert_close(losses.token_losses(model, [example]).mean(), expected)


@given(st.integers(1, 9), st.integers(2, 900), st.sampled_from([0.1, 1, 20]))
def test_the_sliced_head_matches_cross_entropy(rows, vocabulary, scale):
    torch.manual_seed(vocabulary)
    hidden, weight = (scale * torch.randn(rows, 7)).requires_grad_(), torch.randn(vocabulary, 7)
    targets, upstream = torch.randint(vocabulary, (rows,)), torch.randn(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(fused.LOGITS_AT_ONCE, "cpu", 1)
        ours = fused.HeadLoss.apply(hidden, weight, targets)
    theirs = F.cross_entropy(hidden @ weight.T, targets, reduction="none")
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4)
    gradients = (torch.autograd.grad(loss, hidden, upstream)[0] for loss in (ours, theirs))
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-4)
