"""Rerun the claims of papers on doing more with less GPU."""

import logging

# On import, bitsandbytes warns that it could not fetch a CPU inference kernel which we never use.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
# And at every int8 layer that it casts its inputs to fp16.
logging.getLogger("bitsandbytes.autograd._functions").setLevel(logging.ERROR)
