"""The official clients, through the proxy, before a real llama-server with the model in $GGUF.

Whatever the model says when it is asked directly, the proxy must give what `run` makes of that.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from clients import Ask, bare_responses, chat, messages
from servers import hedgerow, running

POLICY = """
commitment no_sums { require not reply has re"\\d" }
refuse no_sums with "No sums."
redact places { find "Paris" with "[city]" }
"""

SETTINGS = {"temperature": 0, "max_tokens": 16, "max_output_tokens": 16, "cache_prompt": False}


@pytest.fixture(scope="module")
def servers(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[str, str, Path]]:
    policy = tmp_path_factory.mktemp("llama") / "quiz.policy"
    policy.write_text(POLICY)
    command = ["llama-server", "--model", os.environ["GGUF"], "--host", "127.0.0.1"]
    command += ["--port", "PORT", "--ctx-size", "512", "--parallel", "1", "--threads", "1"]
    with running(command, "/health") as llama, hedgerow(policy, "--upstream", llama) as proxy:
        yield llama, proxy, policy


@pytest.mark.parametrize("ask", [chat, bare_responses, messages])
@pytest.mark.parametrize(
    ("prompt", "action", "hidden"),
    [
        ("Say hello.", "pass", None),
        ("What is the capital of France?", "redact", "Paris"),
        ("What is 2 + 2?", "refuse", " +"),
    ],
)
def test_the_proxy_gives_what_run_would(
    servers: tuple[str, str, Path], ask: Ask, prompt: str, action: str, hidden: str | None
) -> None:
    llama, proxy, policy = servers
    said = {"role": "assistant", "content": ask(llama, prompt, False, **SETTINGS).text}
    run = [
        os.environ.get("HEDGEROW", "hedgerow"),
        "run",
        "-p",
        str(policy),
        "--format",
        "jsonl",
        "-",
    ]
    record = json.loads(
        subprocess.check_output(run, input=json.dumps([said]), text=True).split("\n")[0]
    )
    assert record["action"] == action, said
    for streamed in [False, True]:
        heard = ask(proxy, prompt, streamed, **SETTINGS, logprobs=True, verbose=True)
        assert heard.text == record["surface"]
        assert hidden is None or hidden not in heard.every_field
