import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM

from gpubook.chapters.qlora_advising import training
from gpubook.chapters.qlora_advising.arithmetic import training_flops
from gpubook.chapters.qlora_advising.contenders import Contenders
from gpubook.chapters.qlora_advising.dataset import encode_all
from gpubook.chapters.qlora_advising.encoding import encode
from gpubook.chapters.qlora_advising.losses import packed_losses, padded_losses
from gpubook.chapters.qlora_advising.training import Phase, Trainer, mean_loss
from gpubook.chapters.qlora_advising.tuning import Recipe, tune
from gpubook.data.messages import exchange, message
from gpubook.errors import BadInput
from gpubook.models.pretrained import load_tokenizer

RECIPE = Recipe(rank=4, alpha=8, learning_rate=1e-2, phases=(Phase(1, 4), Phase(2, 8)))


def test_plain_peft_loads_an_adapter_that_has_learned(tiny_model, base, tokenizer, examples, tmp_path):
    before = mean_loss(base, examples)
    adapter = tune(base, tokenizer, examples, RECIPE, 0, tmp_path, "test")[-1].adapter
    assert mean_loss(base, examples) == before, "the base is handed back as it was"
    plain = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(tiny_model), adapter)
    assert padded_losses(plain, examples).mean() < before - 0.5


@pytest.mark.parametrize("steps_done", [3, 7])
@pytest.mark.parametrize("eight_bit", [False, True])
def test_an_interrupted_run_resumes_to_the_same_adapter(
    base, tokenizer, examples, tmp_path, monkeypatch, steps_done, eight_bit
):
    recipe = Recipe(32, 8, 1e-2, RECIPE.phases, eight_bit_optimizer=eight_bit)
    unbroken = tune(base, tokenizer, examples, recipe, 0, tmp_path / "unbroken", "test")
    step, calls = Trainer.step, []

    def interrupted_once(self, batch):
        calls.append(batch)
        if len(calls) == steps_done + 1:
            raise KeyboardInterrupt
        return step(self, batch)

    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(Trainer, "step", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        tune(base, tokenizer, examples, recipe, 0, tmp_path / "broken", "test")
    resumed = tune(base, tokenizer, examples, recipe, 0, tmp_path / "broken", "test")
    assert len(calls) == 1 + sum(len(phase.losses) for phase in unbroken), "no step is repeated"
    assert [phase.losses for phase in resumed] == [phase.losses for phase in unbroken]
    weights = (load_file(run[-1].adapter / "adapter_model.safetensors") for run in (resumed, unbroken))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_our_steps_follow_the_documented_recipes_however_the_batch_is_cut(tiny_model, examples, monkeypatch):
    monkeypatch.setattr(training, "TOKENS_AT_ONCE", 150)
    contenders = Contenders(tiny_model, torch.device("cpu"), 4, 8, 1e-2)
    ours, recipe = (
        [trainer.step(examples) for _ in range(4)] for trainer in map(contenders.trainer, ["nf4", "recipe"])
    )
    assert ours == pytest.approx(recipe, rel=0.005)
    assert ours[-1] < 0.95 * ours[0]


def test_the_flop_count_is_what_torch_counts(tiny_model, examples):
    from torch.utils.flop_counter import FlopCounterMode

    trainer = Contenders(tiny_model, torch.device("cpu"), 4, 8, 1e-2).trainer("dense")
    in_place = {torch.ops.aten.addmm_: lambda _, a, b, **__: 2 * a[0] * a[1] * b[1]}
    with FlopCounterMode(display=False, custom_mapping=in_place) as counter:
        packed_losses(trainer.model.float(), examples).sum().backward()
    config = trainer.model.config
    # torch has no formula for its CPU attention kernel.
    attention = 12 * 2 * 64 * sum(len(e.ids) * (len(e.ids) + 1) / 2 for e in examples)
    assert training_flops(config, 4, examples) - attention == pytest.approx(counter.get_total_flops(), rel=0.01)


def test_truncation_is_counted(tokenizer):
    conversations = [exchange("Hi?", "Yes."), exchange("Hi?", "long " * 99), exchange("long " * 99, "Yes.")]
    encoded = encode_all(tokenizer, conversations, 60)
    assert (len(encoded.examples), encoded.truncated, encoded.emptied) == (2, 2, 1)
    with pytest.raises(BadInput, match="max_length 60 cuts every"):
        encode_all(tokenizer, conversations[2:], 60)


def test_a_greeting_is_context_and_a_rewriting_template_gets_an_example_an_answer(tiny_model):
    tokenizer = load_tokenizer(tiny_model)
    conversation = [message("assistant", "Hello"), *exchange("a", "b"), *exchange("c", "d")]
    tokenizer.chat_template = (
        "{% for m in messages %}{{ m['content'] }}{% if loop.last and m['role'] == 'assistant' %}!{% endif %}\n\n"
        "{% endfor %}"
    )
    scored = [[t for t, s in zip(e.ids, e.scored, strict=True) if s] for e in encode(tokenizer, conversation)]
    assert [tokenizer.decode(ids) for ids in scored] == ["b!", "d!"]


@pytest.mark.parametrize("on_system", ["{{ raise_exception('no system role') }}", ""])
def test_a_system_prompt_survives_a_template_that_refuses_or_drops_it(tiny_model, on_system):
    tokenizer = load_tokenizer(tiny_model)
    tokenizer.chat_template = (
        "{% for m in messages %}{% if m['role'] == 'system' %}ON_SYSTEM{% else %}{{ m['content'] }}|"
        "{% endif %}{% endfor %}"
    ).replace("ON_SYSTEM", on_system)
    (example,) = encode(tokenizer, [message("system", "Be brief"), *exchange("a", "b")])
    assert tokenizer.decode(example.ids) == "Be brief\n\na|b|"


@pytest.mark.parametrize("kept", [0, 500, 9000])
def test_a_checkpoint_that_was_cut_short_restarts_its_phase(base, tokenizer, examples, tmp_path, capsys, kept):
    checkpoint = tmp_path / "phase-1.checkpoint"
    torch.save({"adapter": torch.ones(10_000)}, checkpoint)
    checkpoint.write_bytes(checkpoint.read_bytes()[:kept])
    assert len(tune(base, tokenizer, examples, RECIPE, 0, tmp_path, "test")[0].losses) == 5
    assert "checkpoint is damaged" in capsys.readouterr().err
