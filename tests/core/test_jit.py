"""The kernel cache, in a copy of the package that holds only `jit.py` and three tiny files."""

import os
import shutil
import subprocess
import sys

import pytest

from holdem_env.core import jit

FILES = {
    "__init__.py": "",
    "core/__init__.py": "",
    "core/constants.py": "FACTOR = 2\n",
    "core/helper.py": """
from holdem_env.core import constants
from holdem_env.core.jit import inline_kernel

@inline_kernel
def scale(number):
    return constants.FACTOR * number
""",
    "core/caller.py": """
from holdem_env.core.helper import (
    scale,
)
from holdem_env.core.jit import kernel

@kernel
def answer(number):
    return scale(number) + 1
""",
}
SCRIPT = """
import sys
from holdem_env.core.caller import answer
answers = [answer(eval(number)) for number in sys.argv[1:]]
print(*answers, "compiled" if answer.stats.cache_misses else "cached")
"""


class Install:
    def __init__(self, root):
        self.root, self.core, self.home = root, root / "holdem_env" / "core", root / "home"
        self.core.mkdir(parents=True)
        shutil.copy(jit.__file__, self.core)
        for name, text in FILES.items():
            (self.core.parent / name).write_text(text)

    def start(self, *numbers):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(self.home))
        command = [sys.executable, "-B", "-c", SCRIPT, *numbers]
        return subprocess.Popen(command, cwd=self.root, env=environment, stdout=subprocess.PIPE, text=True)

    def run(self):
        return self.start("10").communicate()[0].strip()

    def edit(self, name, old, new):
        """Keeps the file's size and time, as an upgrade may."""
        file = self.core / name
        before = file.stat()
        file.write_text(file.read_text().replace(old, new))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def cached_files(self):
        return list(self.root.rglob("caller.*.nbc"))


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_an_edit_in_another_file_is_seen(install):
    assert [install.run(), install.run()] == ["21 compiled", "21 cached"]
    install.edit("helper.py", "*", "+")
    assert install.run() == "13 compiled"
    install.edit("constants.py", "2", "3")
    assert install.run() == "14 compiled"
    assert len(install.cached_files()) == 1


def test_a_cut_off_cache_file_is_replaced(install):
    install.run()
    (file,) = install.cached_files()
    file.write_bytes(file.read_bytes()[:200])
    assert install.run() == "21 compiled"
    assert file.stat().st_size > 200


def test_a_read_only_install_caches_elsewhere_or_not_at_all(install):
    # A file in a folder's place stops even a user whom permissions do not.
    (install.core / "__pycache__").touch()
    install.home.touch()
    assert install.run() == "21 compiled"
    install.home.unlink()
    assert [install.run(), install.run()] == ["21 compiled", "21 cached"]


def test_workers_that_start_at_once_each_get_their_own_signature(install):
    workers = [install.start(number) for number in ("10", "0.25") * 3]
    assert [worker.communicate()[0].split()[0] for worker in workers] == ["21", "1.5"] * 3
    assert install.start("0.25", "10").communicate()[0].split() == ["1.5", "21", "cached"]
    assert not list(install.root.rglob("*.tmp"))


def test_a_warm_start_does_not_load_the_compiler():
    script = (
        "import sys, holdem_env; env = holdem_env.env(); env.reset(seed=0); env.last(); env.step(1); "
        "print('numba.np.arraymath' in sys.modules)"
    )
    for _ in range(2):  # The first may have to compile.
        printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == "False"
