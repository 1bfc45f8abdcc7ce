"""The doctor's checks, as a table. None changes a setting, and only `live_call` sends anything."""

from collections.abc import Callable, Mapping
from typing import Final

from shell.doctor import gates, hosts, network, storage
from shell.doctor.diagnosis import Diagnosis, Setup

CHECKS: Final[Mapping[str, Callable[[Setup], Diagnosis]]] = {
    "settings": gates.settings_file,
    "overrides": gates.off_switches,
    "permissions": gates.permissions,
    "key": gates.key,
    "file modes": storage.file_modes,
    "history": storage.history_store,
    "cache": storage.cache_store,
    "CA store": network.ca_store,
    "proxy": network.proxy,
    "agent hosts": hosts.agent_hosts,
    "live call": network.live_call,
}
