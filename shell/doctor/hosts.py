"""The doctor's check of the installations. Not being installed is a choice, and no failure."""

from shell.doctor.diagnosis import Diagnosis, Setup
from shell.install.actions import installations


def agent_hosts(_: Setup) -> Diagnosis:
    found = installations()
    titles = ", ".join(each.title for each in found if each.installed)
    finding = f"Installed for {titles}." if titles else "No host is connected."
    faults = [fault for each in found for fault in each.faults]
    if not faults:
        return Diagnosis("ok" if titles else "skip", finding)
    # A host's unreadable file may have nothing to do with us.
    broken = any(each.installed and each.faults for each in found)
    causes = " ".join(fault.cause for fault in faults)
    fixes = " ".join(
        dict.fromkeys(fault.fix or "Correct that in the host's own settings." for fault in faults)
    )
    return Diagnosis("fail" if broken else "warn", f"{causes} {finding}", fixes)
