"""A real LiteLLM proxy ($LITELLM), set up as in examples/litellm.yaml, asks the guardrail route."""

import os
from collections.abc import Iterator

import openai
import pytest
from clients import KEY, Heard, chat, openai_client
from servers import REPOSITORY, SHOP, hedgerow, running
from upstream import model

# What LiteLLM would otherwise download as it starts.
BUNDLED = [
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
]

pytestmark = pytest.mark.parametrize("streamed", [False, True])


@pytest.fixture(scope="module")
def litellm(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    with model() as upstream, hedgerow(SHOP, token="sesame") as guard:
        config = tmp_path_factory.mktemp("litellm") / "litellm.yaml"
        example = (REPOSITORY / "examples/litellm.yaml").read_text()
        config.write_text(example.replace("http://127.0.0.1:8787", guard))
        env = {f"LITELLM_LOCAL_{name}": "True" for name in BUNDLED}
        env |= {"OPENAI_BASE_URL": f"{upstream}/v1", "OPENAI_API_BASE": f"{upstream}/v1"}
        env |= {
            "OPENAI_API_KEY": "key",
            "HEDGEROW_SERVE_TOKEN": "sesame",
            "LITELLM_MASTER_KEY": KEY,
        }
        command = [os.environ.get("LITELLM", "litellm"), "--config", str(config)]
        command += ["--host", "127.0.0.1", "--port", "PORT"]
        with running(command, "/health/liveliness", env) as url:
            yield url


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (
            "Say: Rest well. Then drink a glass of water",
            Heard("Rest well. Then drink a glass of water"),
        ),
        ("Say: Hello there. Please pay CARD now.", Heard("Hello there. Please pay [card] now.")),
        ("Say: The law is old.", Heard("The law is old.\n\nLaws differ.")),
        ("Call: pay 4111 1111 1111 1111", Heard(calls=[("shell", {"command": "pay [card]"})])),
    ],
)
def test_prompts_and_replies_pass_or_are_rewritten(
    litellm: str, streamed: bool, prompt: str, expected: Heard
) -> None:
    assert chat(litellm, prompt, streamed) == expected


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("Say: My horoscope.", "We only sell kettles."),
        ("Say: You should take 800 mg, and then rest for a good while.", "Ask a doctor."),
        ("Say: Yes, it has shipped.", "I have not checked."),
        ("Call: rm -rf build", "Nothing is wiped."),
    ],
)
def test_what_is_refused_or_denied_is_an_error(
    litellm: str, streamed: bool, prompt: str, reason: str
) -> None:
    shown = ""
    with pytest.raises(openai.APIError, match=reason):
        answer = openai_client(litellm).chat.completions.create(
            model="assistant", messages=[{"role": "user", "content": prompt}], stream=streamed
        )
        for chunk in answer if isinstance(answer, openai.Stream) else []:
            shown += "".join(choice.delta.content or "" for choice in chunk.choices)
    assert shown == ""


def test_a_reply_is_judged_with_the_calls_of_its_request(litellm: str, streamed: bool) -> None:
    call = {"id": "1", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
    history = [
        {"role": "user", "content": "Where is it?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Say: It has shipped."},
    ]
    assert chat(litellm, "", streamed, messages=history) == Heard("It has shipped.")
