"""A machine of its own for each test of environment.sh."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from engine import MODULE, PATIENCE

SCRIPT = MODULE / "environment.sh"
UTILITIES = (
    "awk",
    "cat",
    "cksum",
    "cmp",
    "cp",
    "dirname",
    "env",
    "grep",
    "mkdir",
    "rm",
    "sed",
    "sleep",
    "sort",
    "tail",
    "tr",
)
LOCKERS = ("flock", "perl")
OUR_MODULES = {
    "pyarrow": "pyarrow",
    "grpcio": "grpc",
    "protobuf": "google/protobuf",
    "pandas": "pandas",
    "cloudpickle": "cloudpickle",
}


class Machine:
    """A PATH with the basic utilities, and only the installers that a test adds."""

    def __init__(self, root: Path):
        self.bin = root / "bin"
        self.bin.mkdir()
        self.folder = root / "my cache/env"
        self.journal = root / "journal"
        self.requirements = root / "requirements.txt"
        self.variables = {
            "PATH": str(self.bin),
            "HOME": str(root),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }
        for name in UTILITIES + LOCKERS:
            if found := shutil.which(name):
                (self.bin / name).symlink_to(found)
        self.python = self.script(
            root / "python",
            f'[ "$2" != "-m" ] || {{ echo "python $*" >>"{self.journal}"; exit; }}\n'
            f'exec "{sys.executable}" "$@"',
        )

    @staticmethod
    def script(path, body):
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def installer(self, name, then=":"):
        self.script(
            self.bin / name,
            f'echo "{name} $*" >>"{self.journal}"\n'
            f'mkdir -p "{self.folder}/bin" && cp "{self.python}" "{self.folder}/bin"\n{then}',
        )

    def start(self, action, *arguments):
        return subprocess.Popen(
            ["/bin/sh", SCRIPT, action, self.folder, *arguments],
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, action, *arguments):
        with self.start(action, *arguments) as process:
            self.said = process.communicate(timeout=PATIENCE)[0]
        return process.returncode

    def calls(self):
        return self.journal.read_text().splitlines()
