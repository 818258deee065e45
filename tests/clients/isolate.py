"""Sets up the new namespaces that it is started in, then becomes the command in its arguments."""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

SET_INTERFACE_FLAGS = 0x8914
UP = 1

if os.getpid() != 1:
    sys.exit("this is for scripts/clients to run, in namespaces of its own")

with socket.socket() as handle:
    fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))

# Codex keeps sockets here whatever its HOME is. The clients get an empty folder, and not those of a Codex in use.
sockets = Path(f"/tmp/codex-daemon-{os.getuid()}")
sockets.mkdir(0o700, exist_ok=True)
subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=700", "tmpfs", sockets], check=True)

os.execv(sys.argv[1], sys.argv[1:])
