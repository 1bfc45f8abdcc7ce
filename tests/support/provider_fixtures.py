"""Fixtures for tests that go through the real transport. Each imports only when it is used."""

import pytest


@pytest.fixture(scope="session")
def standin_ca_file(tmp_path_factory):
    from tests.support.standin import authority

    path = tmp_path_factory.mktemp("ca") / "ca.pem"
    authority().cert_pem.write_to_path(path)
    return path


@pytest.fixture
def standin(standin_ca_file, monkeypatch):
    """A running `standin.StandIn`, which SSL_CERT_FILE trusts."""
    from tests.support.standin import StandIn

    monkeypatch.setenv("SSL_CERT_FILE", str(standin_ca_file))
    with StandIn() as server:
        yield server


@pytest.fixture
def standin_effects(standin):
    """`Effects` with a dummy key and a fresh real transport, whose resolver leads to `standin`."""
    from core.gate.key import parse_key
    from shell.effects import Effects
    from shell.transport import HttpsTransport
    from tests.support.standin import DUMMY_KEY

    transport = HttpsTransport()
    yield Effects(
        credentials=lambda grant: parse_key(DUMMY_KEY, "the test"),
        resolver=standin.resolver,
        transport=transport,
    )
    transport.close()


@pytest.fixture(scope="session")
def sealed_namespace():
    from tests.support.sealed import Sealed, why_unavailable

    if reason := why_unavailable():
        pytest.skip(reason)
    with Sealed() as namespace:
        yield namespace


@pytest.fixture
def sealed(sealed_namespace):
    """A `sealed.Sealed` with default behaviour, no requests yet and a new HOME."""
    sealed_namespace.reset()
    return sealed_namespace
