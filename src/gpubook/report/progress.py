"""Show a training run as it goes: a bar, a live curve in a notebook, and Weights & Biases if asked."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from IPython import get_ipython
from IPython.display import HTML, display
from tqdm import tqdm

from gpubook.report.figures import METHOD, figure_html, new_figure

SECONDS_BETWEEN_DRAWINGS = 3.0
wandb_project: ContextVar[str] = ContextVar("wandb_project", default="")


@contextmanager
def loss_curve(label: str, steps: int) -> Iterator[Callable[[list[float]], None]]:
    """Yield a function to call after each step, with all the losses so far."""
    with ExitStack() as stack:
        bar = stack.enter_context(tqdm(total=steps, desc=label, unit="step", mininterval=1))
        picture = logger = None
        if get_ipython() is not None and not os.environ.get("GPUBOOK_UNWATCHED"):
            picture = display(HTML(""), display_id=True)
            # The page keeps the figure that is drawn from the record, and not this one.
            stack.callback(picture.update, HTML(""))
        if wandb_project.get():
            import wandb

            logger = wandb.init(project=wandb_project.get(), name=label)
            stack.callback(logger.finish)
        drawn = -SECONDS_BETWEEN_DRAWINGS

        def show(losses: list[float]) -> None:
            nonlocal drawn
            bar.set_postfix(loss=f"{losses[-1]:.3f}", refresh=False)
            bar.update(len(losses) - bar.n)
            if logger is not None:
                logger.log({"loss": losses[-1]}, step=len(losses))
            if picture is not None and time.monotonic() - drawn >= SECONDS_BETWEEN_DRAWINGS:
                figure, axes = new_figure(label, height=2.6)
                axes.plot(range(1, len(losses) + 1), losses, color=METHOD["color"], marker=".")
                axes.set(xlabel="Step", ylabel="Training loss (nats a token)", xlim=(0, steps))
                picture.update(HTML(figure_html(figure, f"Step {len(losses)} of {steps}.")))
                drawn = time.monotonic()

        yield show
