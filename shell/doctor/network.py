"""Checks the way to the provider. Only `live_call` opens a socket, or loads the transport."""

import os
import ssl
from collections.abc import Mapping

from core.reasons import Reason, Refusal, is_successful
from core.results import notices
from core.settings import parse_settings
from shell.api.run import run_call
from shell.doctor.diagnosis import NEEDS_SETTINGS, Diagnosis, Setup
from shell.settings import config_file
from shell.storage import certificates

TRIAL_CAPABILITY = "evidence_triage"
_TRIAL_INPUT = {"claim": "The lamp is on.", "observation": "The lamp is giving light."}
_PROXY_VARIABLES = ("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy")
_NETWORK_FIX = "Check the network. Behind a proxy, run `anvil-jev set proxy http://HOST:PORT`."
_MIDDLEMAN_FIX = "Look for a captive portal or a gateway that answers in the provider's place."
# Where the usual remedy would send the user back to the doctor, or does not fit this call.
_FIXES: Mapping[Reason, str] = {
    "export_permission_required": "Add --allow-export, to send two fixed sentences about a lamp.",
    "dns_failed": _NETWORK_FIX,
    "connect_failed": _NETWORK_FIX,
    "tls_failed": "If your network inspects TLS, add its CA to the system's store, "
    "or name its PEM file in SSL_CERT_FILE.",
    "redirect_rejected": _MIDDLEMAN_FIX,
    "unexpected_encoding": _MIDDLEMAN_FIX,
    "content_rejected": _MIDDLEMAN_FIX,
    "authentication_failed": "Store a current key from TypeSafe with `anvil-jev login`. "
    "A gateway's key does not work here.",
}


def ca_store(_: Setup) -> Diagnosis:
    if certificates.is_left_to_the_system():
        return Diagnosis("ok", "The operating system verifies certificates, with its own store.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if bundle := certificates.named_bundle():
        origin, fix = f"SSL_CERT_FILE={bundle}", "Point it at a PEM file of CAs, or unset it."
        if not os.path.isfile(bundle):
            return Diagnosis("fail", f"{origin} is not a file.", fix)
        try:
            context.load_verify_locations(bundle)
        except OSError:
            return Diagnosis("fail", f"No certificates can be read from {origin}.", fix)
    else:
        origin = "the system's CA store"
        context.load_default_certs()
    if count := context.cert_store_stats()["x509"]:
        return Diagnosis("ok", f"Certificates in {origin}: {count:,}.")
    # OpenSSL reads a folder of certificates only as it needs them, so they cannot be counted.
    folder = ssl.get_default_verify_paths().capath
    if folder and os.access(folder, os.R_OK) and os.listdir(folder):
        return Diagnosis("ok", f"Certificates are looked up in {folder}.")
    fix = "Install the system's CA certificates, or name a PEM file of them in SSL_CERT_FILE."
    return Diagnosis("fail", f"There are no certificates in {origin}.", fix)


def proxy(setup: Setup) -> Diagnosis:
    if setup.settings is None:
        return NEEDS_SETTINGS
    used = setup.settings.jev.proxy
    route = f"Calls go through {used}." if used else "Calls go directly to the provider."
    name = next(filter(os.environ.get, _PROXY_VARIABLES), None)
    if name is None or os.environ[name].rstrip("/") == (used or "").rstrip("/"):
        return Diagnosis("ok", route)
    # A value is shown only if it would be a valid setting, which leaves no room for a password.
    address, caveat = os.environ[name], ""
    if not is_successful(parse_settings({"jev": {"proxy": address}})):
        address, caveat = "http://HOST:PORT", " It takes no user name or password."
    return Diagnosis(
        "warn",
        f"{name} is set, and a proxy is never taken from the environment. {route}",
        f"To use that one, run `anvil-jev set proxy {address}`.{caveat}",
    )


def live_call(setup: Setup) -> Diagnosis:
    if setup.trial is None:
        return Diagnosis("skip", "Nothing was sent. `--live --allow-export` makes one call.")
    annotation = run_call(setup.trial, _TRIAL_INPUT)
    sent = f"{annotation.bytes_sent:,} bytes of synthetic text were sent."
    if annotation.used:
        return Diagnosis(
            "ok", f"{annotation.model} answered in {annotation.elapsed_ms:,} ms. {sent}"
        )
    refusal = annotation.explained
    finding = (
        f"{notices.cause(refusal).removesuffix('.')} ({refusal.reason}). "
        f"{sent if annotation.request_started else 'Nothing was sent.'}"
    )
    if refusal.reason == "api_permission_required":
        return Diagnosis("fail", finding, _permission_fix(setup))
    fix = _FIXES.get(refusal.reason) or notices.remedy(refusal, TRIAL_CAPABILITY)
    return Diagnosis("fail", finding, fix)


def _permission_fix(setup: Setup) -> str:
    """Names a capability that the user already has, so that following it turns on nothing new."""
    listed = setup.settings.jev.capabilities if setup.settings else ()
    name = listed[0] if listed else TRIAL_CAPABILITY
    source = config_file.source_at(setup.path)
    refusal = config_file.with_remedy(source, Refusal("api_permission_required"), name)
    return notices.remedy(refusal, name)
