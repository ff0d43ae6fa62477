"""An upstream behind TLS, and the request that docs/server.md shows."""

import re
import ssl
import subprocess
from pathlib import Path

import openai
import pytest
from clients import Heard, chat
from servers import REPOSITORY, SHOP, hedgerow
from upstream import model


def certify(path: Path) -> Path:
    """Writes a certificate for loopback that signs itself, and its key beside it."""
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=model"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    subprocess.run([*command, "-out", path, "-keyout", f"{path}.key"], check=True)
    return path


def test_an_upstreams_certificate_is_checked(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    own, other = certify(tmp_path / "own"), certify(tmp_path / "other")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(own, f"{own}.key")
    with model(tls) as upstream:
        monkeypatch.setenv("SSL_CERT_FILE", str(own))
        with hedgerow(SHOP, "--upstream", upstream) as proxy:
            assert chat(proxy, "Say: Rest. Take 800 mg.", True) == Heard("Rest. Ask a doctor.")
        monkeypatch.setenv("SSL_CERT_FILE", str(other))
        with (
            hedgerow(SHOP, "--upstream", upstream) as proxy,
            pytest.raises(openai.InternalServerError, match="certificate"),
        ):
            chat(proxy, "Say: Hi.", False)


def test_the_request_in_the_docs() -> None:
    page = (REPOSITORY / "docs/server.md").read_text()
    [(command, expected)] = re.findall(r"^(curl .*/v1/check .*)\n# (.*)", page, re.MULTILINE)
    with hedgerow(REPOSITORY / "examples/clinic.policy") as url:
        command = command.replace("http://127.0.0.1:8787", f"--noproxy '*' {url}")
        printed = subprocess.check_output(command, shell=True, text=True)
    assert re.fullmatch(".*".join(map(re.escape, expected.split("…"))), printed)
