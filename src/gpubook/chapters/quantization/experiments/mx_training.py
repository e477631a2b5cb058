"""Train a small GPT from the same start and batches in each number format."""

import json
from pathlib import Path

import torch
from torch import nn
from tqdm import tqdm

from gpubook.chapters.quantization.mx_linear import RECIPES, use_recipe
from gpubook.chapters.quantization.quality import CORPUS_MEGABYTES
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.data.corpus import split_text
from gpubook.files import write_text
from gpubook.models.networks import Block, Gpt, initialise
from gpubook.models.schedule import adamw, set_rate
from gpubook.models.symbols import Symbols, as_symbols

ARMS = ("bf16", "up", "floor", "fp4")
WIDTH, DEPTH, CONTEXT, BATCH, PEAK_RATE, POINTS, HELD_OUT_WINDOWS = 64, 2, 64, 16, 3e-3, 5, 256


def train(arm: str, symbols: Symbols, steps: int, seed: int, device: torch.device) -> list[float]:
    """The held-out loss after each fifth of the run, in the format that it trains in."""
    model = Gpt(symbols.kinds, CONTEXT, [Block(WIDTH, 4 * WIDTH, causal=True) for _ in range(DEPTH)], WIDTH)
    initialise(model, seed, deviation=0.02 * (768 / WIDTH) ** 0.5)
    use_recipe(model.to(device), RECIPES[arm])
    optimizer, order, losses = adamw(model), torch.Generator().manual_seed(seed), list[float]()
    for step in range(steps):
        set_rate(optimizer, PEAK_RATE, step, steps // 10, steps)
        optimizer.zero_grad()
        model(symbols.batch(BATCH, order).to(device)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        if (step + 1) * POINTS // steps > len(losses):
            with torch.no_grad():
                losses.append(model(symbols.held_out.to(device)).item())
    return losses


def mx_training(settings: Settings, device: torch.device, work: Path) -> Samples:
    symbols = as_symbols(split_text(settings.corpus, CORPUS_MEGABYTES), CONTEXT, min(HELD_OUT_WINDOWS, settings.steps))
    samples: Samples = {}
    for arm in tqdm(ARMS, "formats"):
        runs = []
        for seed in range(settings.seed, settings.seed + settings.seeds):
            if not (stored := work / f"{arm}-{seed}.json").exists():
                write_text(stored, json.dumps(train(arm, symbols, settings.steps, seed, device)))
            runs.append(json.loads(stored.read_bytes()))
        samples[f"{arm}_curve"] = series(runs, "nats", "seed", "point")
        samples[arm] = series(torch.tensor(runs).double()[:, -1].exp(), "perplexity", "seed")
    return samples
