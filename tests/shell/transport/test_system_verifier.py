"""The path that macOS and Windows take, through truststore, on whatever system this is.

On Linux truststore leaves the verdict to OpenSSL, so neither system's own verifier is run here.
"""

import ssl
import sys
import threading
from contextlib import contextmanager
from importlib import import_module

import pytest

from shell.storage import certificates
from tests.shell.transport.test_cancelling import (  # noqa: F401
    test_in_the_handshake_or_the_tunnel,
    test_in_the_reply,
)
from tests.shell.transport.test_connecting import (  # noqa: F401
    reaching,
    test_a_bad_certificate_is_named_and_gets_nothing,
    test_a_proxy_sees_only_the_name_and_ciphertext,
    test_a_server_that_does_not_speak_tls,
    test_a_silent_handshake,
    test_no_variable_turns_verification_off,
    test_request_started_is_exact_wherever_the_deadline_falls,
    test_tls_secrets_are_never_logged,
)
from tests.shell.transport.test_pool import (  # noqa: F401
    test_64_cold_callers_go_in_parallel_and_each_gets_its_own_answer,
    test_both_sides_of_a_fork_get_their_own_answers,
    test_calls_share_one_connection_until_it_is_closed,
    test_faults_leave_no_descriptor_or_thread,
)
from tests.support.cli import cli
from tests.support.standin import HOST
from tests.support.transport_calls import SHORT, ask, eventually, outcome

is_left_to_the_system = certificates.is_left_to_the_system
pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the system must trust our own CA"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


@pytest.fixture(autouse=True)
def through_truststore(monkeypatch):
    """SSL_CERT_FILE stays set, as the way to put the stand-in's CA in the system's store."""
    monkeypatch.setattr(certificates, "is_left_to_the_system", lambda: True)


@pytest.mark.parametrize("platform", ["darwin", "win32", "linux"])
@pytest.mark.parametrize("bundle", ["", "/ca.pem"])
def test_it_is_taken_on_two_systems_unless_a_bundle_is_named(platform, bundle, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setenv("SSL_CERT_FILE", bundle)
        taken = is_left_to_the_system()
    assert taken == (platform != "linux" and not bundle)


@pytest.mark.parametrize("trusted", [True, False])
def test_the_systems_verdict_after_the_handshake_decides(standin, effects, monkeypatch, trusted):
    """As on macOS: OpenSSL knows no CA and checks nothing, and then the system is asked."""
    asked, internals = [], vars(import_module("truststore._api"))

    @contextmanager
    def unchecked(context):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        yield
        context.check_hostname, context.verify_mode = True, ssl.CERT_REQUIRED

    def keychain(context, chain, server_hostname):
        asked.append((server_hostname, context.check_hostname, context.minimum_version))
        if not trusted and context.verify_mode == ssl.CERT_REQUIRED:
            error = ssl.SSLCertVerificationError("not trusted")
            error.verify_code = -67843
            raise error

    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setitem(internals, "_configure_context", unchecked)
    monkeypatch.setitem(internals, "_verify_peercerts_impl", keychain)
    assert outcome(ask(effects)) == (("validated", True) if trusted else ("tls_failed", False))
    assert asked[-1] == (HOST, True, ssl.TLSVersion.TLSv1_2)
    assert len(standin.requests) == trusted


def test_one_silent_handshake_holds_up_no_other(standin, effects, mute):
    stuck = threading.Thread(
        target=ask, args=[reaching(effects, mute.address)], kwargs={"seconds": 8 * SHORT}
    )
    stuck.start()
    eventually(lambda: mute.connections)
    assert ask(effects).used
    assert stuck.is_alive()
    stuck.join()


def test_the_doctor_counts_no_certificates_that_are_not_used():
    assert "The operating system verifies certificates" in cli("doctor").out
