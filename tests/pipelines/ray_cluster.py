"""Runs a program on a Ray cluster of two nodes, and kills one worker and then a node under it.

ray_cluster.py PROGRAM...

It must have a network and process namespace of its own, so that it reaches and sees nothing else.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import ray
from ray.cluster_utils import Cluster

PATIENCE = 120
assert os.getpid() == 1 and os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
socket.sethostname("localhost")

# Even with no dashboard and no usage statistics, that process would ask which cloud this is.
ray._private.node.Node.start_api_server = lambda *_, **__: None
cluster = Cluster()
# With a count of TPUs, Ray does not ask the cloud about them either.
node = {"node_ip_address": "127.0.0.1", "num_cpus": 3, "num_gpus": 1, "resources": {"TPU": 0}}
checks = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
head = cluster.add_node(**node, include_dashboard=False, no_monitor=True, _system_config=checks)
sys.stdout = sys.stderr
ray.init(address=cluster.address, log_to_driver=False)


def readers():
    """The processes that have a video open, and the raylet of each."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if any(os.readlink(link).endswith(".mkv") for link in process.glob("fd/*")):
                yield (
                    int(process.name),
                    int((process / "stat").read_text().rsplit(")")[-1].split()[1]),
                )


running = subprocess.Popen(sys.argv[1:], env={**os.environ, "RAY_ADDRESS": cluster.address})
held, other, deadline = {}, None, time.monotonic() + PATIENCE
while len(held) < 4 or ray.available_resources().get("GPU"):
    waiting = running.poll() is None and time.monotonic() < deadline
    assert waiting, f"Only {held} were seen at work, and {ray.available_resources()} are free"
    for worker, raylet in readers():
        os.kill(worker, signal.SIGSTOP)
        held[worker] = raylet
    # Both nodes have one address. Only now is the program sure to be attached to the first.
    if len(held) == 2 and not other:
        running.send_signal(signal.SIGSTOP)  # So that no task starts and ends unseen.
        other = cluster.add_node(**node)
        running.send_signal(signal.SIGCONT)
    time.sleep(0.005)

# Each node has CPUs for three tasks, and its GPU is for two.
raylets = [each.all_processes["raylet"][0].process.pid for each in (head, other)]
assert sorted(held.values()) == sorted(2 * raylets), (held, raylets)
spared = next(worker for worker, raylet in held.items() if raylet == raylets[0])
cluster.remove_node(other, allow_graceful=False)
for worker in held:
    with contextlib.suppress(ProcessLookupError):
        os.kill(worker, signal.SIGCONT if worker == spared else signal.SIGKILL)
sys.exit(running.wait(PATIENCE))
