"""QLoRA advising: a small adapter on a 4-bit model."""
