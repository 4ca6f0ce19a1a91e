"""Run a command cut off from the machine: `seal.py COMMAND...`.

The command gets an empty environment, its own /tmp, and new network and PID namespaces with
only loopback. Nothing in it can reach a real model, and whatever it starts ends with it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
ADMIN_PATH = f"{SYSTEM_PATH}:/usr/sbin:/sbin"
OUTER_NETWORK = "PENTA_TEST_OUTER_NETWORK"
NAMESPACES = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
CHECKOUT = Path(__file__).resolve().parents[2]
# Codex keeps its daemon's socket in /tmp, whatever TMPDIR says. The checkout may be there too,
# so it is mounted back. The shell stays as process 1, to reap detached processes.
INIT = f"""
set -e
PATH={ADMIN_PATH}
ip link set lo up
here=$PWD
cd "$0"
mount -t tmpfs tmpfs /tmp
mkdir -p "$0"
mount --no-canonicalize --rbind . "$0"
cd "$here"
"$@"
exit
"""


def network() -> str:
    return os.readlink("/proc/self/ns/net")


def require_seal() -> None:
    """Refuse to go on unless this process was started through the seal."""
    if os.environ.get(OUTER_NETWORK) in (None, network()):
        raise RuntimeError("a real host only runs sealed: use .ci/hosts")


def sealing_prefix() -> list[str]:
    """Return the command prefix that makes the namespaces, adding a user namespace if
    needed."""
    unshare = shutil.which("unshare", path=ADMIN_PATH)
    if unshare is None:
        sys.exit("cannot seal the hosts, so none was started: `unshare` is missing")
    refusal = ""
    for user in ([], ["--user", "--map-root-user"]):
        prefix = [unshare, *user, *NAMESPACES, "/bin/sh", "-c", INIT, str(CHECKOUT)]
        probe = subprocess.run(
            [*prefix, "true"], env={}, capture_output=True, text=True, check=False
        )
        if probe.returncode == 0:
            return prefix
        refusal = probe.stderr.strip()
    sys.exit(
        f"cannot seal the hosts, so none was started: {refusal}\n"
        "  hint: run as root, or allow unprivileged user namespaces"
    )


if __name__ == "__main__":
    command = [*sealing_prefix(), *sys.argv[1:]]
    os.execve(command[0], command, {OUTER_NETWORK: network()})
