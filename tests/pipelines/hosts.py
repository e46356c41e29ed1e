"""Test hosts: each is a real sshd on loopback, with its own name, user and home folder.

Namespaces give it those, so it reads and writes nothing of the real user's or the system's ssh.
"""

import contextlib
import os
import socket
import subprocess

import pytest
from cameras import Program

from support import ROOT

UNPACKED = ROOT / "build-sshd"
UID = 4242
# Only root can name a host, and only an sshd that is not root's needs nothing from the system.
ENTER = (
    'hostname "$1" && mount --bind "$2" /etc/passwd && shift 2'
    f' && exec unshare --map-user={UID} --map-group={UID} "$@"'
)


def require_namespaces():
    tried = subprocess.run(["unshare", "--map-root-user", "--mount", "true"], capture_output=True)
    if tried.returncode:
        pytest.skip(f"this user cannot make namespaces: {tried.stderr.decode().strip()}")


def make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Hosts(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        require_namespaces()
        self.folder = folder
        folder.mkdir()
        make_key(folder / "key")
        (folder / "config").write_text(
            f"HostName 127.0.0.1\nUser worker\nIdentityFile {folder}/key\nIdentitiesOnly yes\n"
            f"IdentityAgent none\nUserKnownHostsFile {folder}/known_hosts\n"
            "GlobalKnownHostsFile /dev/null\nStrictHostKeyChecking yes\nBatchMode yes\n"
        )
        # The libraries of another GStreamer, and the sanitizers, are not for ssh.
        self.ssh = f"env -u LD_LIBRARY_PATH -u LD_PRELOAD ssh -F {folder}/config"

    def add(self, name, environment, private=None):
        """Its sessions get `environment`. It sees a folder of its own in the place of `private`."""
        home, port = self.folder / name, free_port()
        home.mkdir()
        with open(self.folder / "known_hosts", "a") as file:
            file.write(f"[127.0.0.1]:{port} {make_key(home / 'key')}")
        with open(self.folder / "config", "a") as file:
            file.write(f"Host {name}\nPort {port}\n")
        (home / "passwd").write_text(f"worker:*:{UID}:{UID}::{home}:/bin/bash\n")
        variables = " ".join(
            '"{}={}"'.format(key, value.replace('"', r"\"")) for key, value in environment.items()
        )
        # From OpenSSH 9.8, sshd is several programs.
        parts = "".join(
            f"Sshd{path.name[5:].title()}Path {path}\n"
            for path in UNPACKED.glob("usr/lib/openssh/sshd-[sa]*")
            if path.name in ("sshd-session", "sshd-auth")
        )
        (home / "config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {home}/key\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {self.folder}/key.pub\nAuthenticationMethods publickey\n"
            f"DisableForwarding yes\nSetEnv {variables}\n{parts}"
        )
        enter = f'mount -t tmpfs own "{private}" && {ENTER}' if private else ENTER
        command = ["unshare", "--map-root-user", "--mount", "--uts", "sh", "-c", enter, "sh"]
        command += [name, home / "passwd", UNPACKED / "usr/sbin/sshd", "-De", "-f", home / "config"]
        libraries = os.pathsep.join(map(str, UNPACKED.glob("**/lib/*-linux-gnu*")))
        server = self.enter_context(Program(command, {"LD_LIBRARY_PATH": libraries}))
        server.wait_until(lambda: "Server listening" in server.printed(1))
        return server
