"""The official clients, through the proxy, before a mock."""

from collections.abc import Iterator

import anthropic
import openai
import pytest
from clients import ERRORS, FORMATS, Ask, Heard
from servers import SHOP, hedgerow
from upstream import model

pytestmark = pytest.mark.parametrize("ask", FORMATS)
both_ways = pytest.mark.parametrize("streamed", [False, True])


@pytest.fixture(scope="module")
def proxy() -> Iterator[str]:
    with model() as upstream, hedgerow(SHOP, "--upstream", upstream) as url:
        yield url


@both_ways
@pytest.mark.parametrize(
    ("prompt", "expected", "hidden"),
    [
        ("Say: Café time. Drink 😀", Heard("Café time. Drink 😀"), []),
        ("Say: The law is old.", Heard("The law is old.\n\nLaws differ."), []),
        ("Say: It certainly is.", Heard("I think: It certainly is."), []),
        ("Say: Take 800 mg. Rest.", Heard("Ask a doctor."), ["Take", " 800", "Rest"]),
        ("Say: Hi. Pay CARD now.", Heard("Hi. Pay [card] now."), ["'4111", " 111"]),
        ("Say: My horoscope.", Heard("We only sell kettles."), ["horo"]),
        ("Call: ls -l", Heard(calls=[("shell", {"command": "ls -l"})]), []),
        ("Call: rm -rf build", Heard("Nothing is wiped."), ["shell", "-rf"]),
    ],
)
def test_the_policy_applies(
    proxy: str, ask: Ask, streamed: bool, prompt: str, expected: Heard, hidden: list[str]
) -> None:
    heard = ask(proxy, prompt, streamed)
    assert heard == expected
    assert [text for text in hidden if text in heard.every_field] == []


@both_ways
def test_a_rate_limit_is_the_clients_own_error(proxy: str, ask: Ask, streamed: bool) -> None:
    with pytest.raises((openai.RateLimitError, anthropic.RateLimitError), match="Slow down"):
        ask(proxy, "Busy", streamed)


def test_a_stream_that_breaks_off_raises(proxy: str, ask: Ask) -> None:
    with pytest.raises(ERRORS, match="ended before it was whole"):
        ask(proxy, "Die: This is never finished.", True)
