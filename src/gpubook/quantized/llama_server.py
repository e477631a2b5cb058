"""Greedy completions from a GGUF file, by a llama-server that only this machine can reach."""

import json
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from gpubook.errors import RunFailed, one_line
from gpubook.quantized.llama_cpp import LlamaCpp

HOST, SLOTS, PATIENCE_SECONDS = "127.0.0.1", 16, 600
Ask = Callable[..., Any]


@contextmanager
def serving(tools: LlamaCpp, model: str, context: int) -> Iterator[Ask]:
    """Yields a function from a route and its arguments to the server's answer."""
    with socket.create_server((HOST, 0)) as spare:
        port = spare.getsockname()[1]

    def ask(route: str, **body: Any) -> Any:
        connection = HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS)  # Unlike urllib, it heeds no proxy.
        try:
            connection.request("POST" if body else "GET", route, json.dumps(body) if body else None)
            reply = connection.getresponse()
            if reply.status != 200:
                raise HTTPException(one_line(reply.read().decode(errors="replace"))[:200])
            return json.load(reply)
        finally:
            connection.close()

    log = tools.folder / "server.txt"
    options = ["-m", tools.file(model).name, *tools.placement, "-c", SLOTS * context, "-np", SLOTS]
    with (
        log.open("wb") as out,
        tools.started("llama-server", [*options, "--host", HOST, "--port", port], out, out) as child,
    ):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while child.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, HTTPException):
                ask("/health")
                break
            time.sleep(0.05)
        try:
            yield ask
        except (OSError, HTTPException) as error:
            last = one_line(log.read_text(encoding="utf-8", errors="replace"))[-200:]
            raise RunFailed(f"llama-server did not answer for {model}: {error}; {last}") from error


def complete_all(tools: LlamaCpp, model: str, prompts: Sequence[list[int]], max_new_tokens: int) -> list[list[int]]:
    """Tokens in and tokens out. Some builds refuse to send an answer that is not valid UTF-8; that one is empty."""
    greedy = {"n_predict": max_new_tokens, "temperature": 0, "cache_prompt": False, "return_tokens": True}

    def complete(ask: Ask, prompt: list[int]) -> list[int]:
        try:
            return ask("/completion", prompt=prompt, **greedy)["tokens"]
        except HTTPException as error:
            if "Failed to parse input" not in str(error):
                raise
            return []

    with serving(tools, model, max(map(len, prompts)) + max_new_tokens + 8) as ask, ThreadPoolExecutor(SLOTS) as pool:
        return list(pool.map(lambda prompt: complete(ask, prompt), prompts))
