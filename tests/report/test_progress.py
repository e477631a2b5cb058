import sys
from unittest.mock import Mock

from gpubook.report import progress


def train():
    with progress.loss_curve("run", 2) as show:
        show([3.0])
        show([3.0, 1.0])


def test_the_curve_is_drawn_again_as_it_grows(monkeypatch):
    picture = Mock()
    monkeypatch.setattr(progress, "get_ipython", object)
    monkeypatch.setattr(progress, "display", lambda *_, **__: picture)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_DRAWINGS", 0)
    train()
    first, second, last = (call.args[0].data for call in picture.update.call_args_list)
    assert "Step 1 of 2" in first
    assert "Step 2 of 2" in second
    assert not last


def test_wandb_hears_nothing_unless_asked(monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", wandb := Mock())
    train()
    wandb.init.assert_not_called()
    token = progress.wandb_project.set("mine")
    train()
    progress.wandb_project.reset(token)
    wandb.init.assert_called_once_with(project="mine", name="run")
    wandb.init.return_value.log.assert_called_with({"loss": 1.0}, step=2)
    wandb.init.return_value.finish.assert_called_once()
