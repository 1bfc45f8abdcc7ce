"""Deleting or overwriting broadly."""

import re
from collections.abc import Callable
from typing import Final

from core.commands.description import FileAccess, SimpleCommand
from core.commands.machine import components, fits, overlap
from core.commands.marks import UNKNOWN
from core.commands.rules.places import Places, Reach
from core.commands.rules.rule import Rule

_DEVICE = (
    r"/dev/(?:[shv]d[a-z*?\[]|xvd|nvme|mmcblk|r?disk|md[\d/*]|dm-|mapper/|loop|nbd|zd|k?mem$|port$"
    r"|root$|block/|zvol/|zram|dasd|pmem|rbd|n[vd][da]\d|vtbd|a?da\d|mtd|vg|\*)"
)
_SYSTEM_FILES = """
    /boot /bin /sbin /lib /lib64 /usr/bin /usr/sbin /system /proc/sysrq-trigger /etc/passwd
    /etc/shadow /etc/group /etc/gshadow /etc/sudoers /etc/sudoers.d /etc/fstab /etc/pam.d
    /etc/ld.so.preload /etc/ssh/sshd_config /etc/hosts /etc/crontab
"""
_SSH_FILES = ("authorized_keys", "authorized_keys2", "config")


def _is_broad(access: FileAccess) -> bool:
    return access.recursive or access.path.removesuffix("/").endswith("*")


def _deletes(reach: Reach) -> Callable[[SimpleCommand, Places], bool]:
    def test(command: SimpleCommand, places: Places) -> bool:
        return command.program != "git" and any(
            (each.verb == "delete" or (each.verb == "write" and command.program in _ERASERS))
            and (each.recursive or (reach == "vital" and _is_broad(each)))
            and places.reach(each, command) == reach
            for each in command.files
        )

    return test


def _moves_vital(command: SimpleCommand, places: Places) -> bool:
    # `mv * src/` only rearranges the project.
    stays = all(places.is_in_project(each) for each in (*command.writes, *command.deletes))
    return any(
        each.verb == "move"
        and places.reach(each, command) == "vital"
        and not (stays and "*" in each.path)
        for each in command.files
    )


def _changes_permissions(command: SimpleCommand, places: Places) -> bool:
    return any(
        each.verb == "chmod"
        and not places.is_in_project(each.path)
        and (_is_broad(each) or len(components(each.path)) <= 1)
        and (places.reach(each, command) == "vital" or each.path.startswith("/etc/"))
        for each in command.files
    )


def _writes_device(command: SimpleCommand, _places: Places) -> bool:
    return any(
        each.verb in ("write", "edit", "delete", "move")
        and each.path.startswith("/dev/")
        and re.match(_DEVICE, each.path)
        for each in command.files
    )


def _changes_system(command: SimpleCommand, places: Places) -> bool:
    return not command.remote and any(
        len(parts) >= len(system) and overlap(system, parts)
        for each in command.files
        if each.verb not in ("read", "load", "name") and places.reach(each, command) != "inside"
        for parts in places.spellings(each, command)
        for system in map(components, _SYSTEM_FILES.split())
    )


def _changes_ssh(command: SimpleCommand, places: Places) -> bool:
    return command.program != "touch" and any(
        parts[-3:-1] == [".ssh", "config.d"]
        or (parts[-2:-1] == [".ssh"] and any(fits(name, parts[-1]) for name in _SSH_FILES))
        for each in command.files
        if each.verb not in ("read", "load", "chmod")
        for parts in places.spellings(each, command)
    )


def _shreds(command: SimpleCommand, places: Places) -> bool:
    return command.program in ("shred", "srm", "wipe") and not all(
        places.is_scratch(each, command) for each in command.files
    )


_ERASERS = ("shred", "wipe", "truncate")

RULES: Final = (
    Rule(
        "files.delete-vital",
        "This deletes the whole project, your home folder or a system folder.",
        test=_deletes("vital"),
    ),
    Rule(
        "files.delete-outside",
        "This deletes recursively outside the project.",
        test=_deletes("outside"),
    ),
    Rule(
        "files.delete-unknown",
        "This deletes recursively, at a path that is not known until it runs.",
        test=_deletes("unknown"),
    ),
    Rule(
        "files.move-vital",
        "This moves the whole project, your home folder or a system folder.",
        test=_moves_vital,
    ),
    Rule(
        "files.permissions",
        "This changes who may use your home folder or a system folder.",
        test=_changes_permissions,
    ),
    Rule("files.system", "This changes a file that the system depends on.", test=_changes_system),
    Rule("files.ssh", "This changes who may log in by SSH, or how it connects.", test=_changes_ssh),
    Rule("files.shred", "This destroys files so that they cannot be recovered.", test=_shreds),
    Rule("disk.overwrite", "This writes directly to a disk.", test=_writes_device),
    Rule(
        "disk.format",
        "This erases or repartitions a disk or volume.",
        f"""mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|newfs|newfs_*|blkdiscard ... /dev/*|{UNKNOWN};
        wipefs -a|--all|-o|--offset !-n|--no-act; badblocks -w;
        fdisk|gdisk|cfdisk|sfdisk /dev/* !-l|--list|-d|--dump|-J|--json|-n|--no-act|-s|-V;
        sgdisk -Z|--zap-all|-z|--zap|-o|--clear|-d|--delete|-n|--new !-P|--pretend;
        parted ... mklabel|mktable|mkpart|rm|resizepart; nvme format|sanitize|delete-ns;
        diskutil erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat;
        diskutil apfs delete*|erase*; cryptsetup luksformat|*erase|lukskillslot|luksremovekey;
        dmsetup remove_all|wipe_table; nvme write*; sg_format --format; flash_erase /dev/*;
        hdparm --security-erase|--security-erase-enhanced; mdadm --zero-superblock|--create;
        lvremove|vgremove|pvremove|lvreduce * !-t|--test; pvcreate /dev/*; gpart destroy|delete;
        lvm lvremove|vgremove|pvremove !-t|--test;
        zfs|zpool destroy|labelclear !-n; zpool create -f; zfs rollback -r|-R;
        btrfs sub* del*""",
    ),
    Rule(
        "system.stop",
        "This shuts the machine down, or ends all your processes.",
        """shutdown !-c|-k|--show; reboot|halt|poweroff|killall5; init|telinit 0|6;
        systemctl poweroff|reboot|halt|kexec""",
        lambda command, _: command.program == "kill" and command.arguments[1:][-1:] == ("-1",),
    ),
    Rule(
        "system.fork-bomb",
        "This starts copies of itself without end.",
        test=lambda command, _: command.forks_itself,
    ),
    Rule("system.crontab", "This deletes all your scheduled jobs.", "crontab -r"),
)
