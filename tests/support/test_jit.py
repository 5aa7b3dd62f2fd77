"""The kernel cache, in a copy of the package that holds only `jit.py` and a few tiny files."""

import os
import shutil
import subprocess
import sys

import pytest

from holdem_env.support import jit

FILES = {
    "__init__.py": "",
    "support/__init__.py": "",
    "support/constants.py": "FACTOR = 2\n",
    "package/__init__.py": "from holdem_env.package.offset import OFFSET\n",
    "package/offset.py": "OFFSET = 1\n",
    "package/sign.py": "SIGN = 1\n",
    "support/helper.py": """
from holdem_env.support import constants
from holdem_env.support.jit import inline_kernel

@inline_kernel
def scale(number):
    return constants.FACTOR * number
""",
    "support/caller.py": """
import holdem_env.package.sign as sign
from holdem_env.package import OFFSET
from holdem_env.support.helper import (
    scale,
)
from holdem_env.support.jit import kernel

@kernel
def answer(number):
    return sign.SIGN * scale(number) + OFFSET
""",
}
SCRIPT = """
import sys
from holdem_env.support.caller import answer
answers = [answer(eval(number)) for number in sys.argv[1:]]
print(*answers, "compiled" if answer.stats.cache_misses else "cached")
"""


class Install:
    def __init__(self, root):
        self.root, self.folder, self.home = root, root / "holdem_env" / "support", root / "home"
        self.folder.mkdir(parents=True)
        shutil.copy(jit.__file__, self.folder)
        for name, text in FILES.items():
            (self.folder.parent / name).parent.mkdir(exist_ok=True)
            (self.folder.parent / name).write_text(text)

    def start(self, *numbers):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(self.home))
        command = [sys.executable, "-B", "-c", SCRIPT, *numbers]
        return subprocess.Popen(command, cwd=self.root, env=environment, stdout=subprocess.PIPE, text=True)

    def run(self):
        return self.start("10").communicate()[0].strip()

    def edit(self, name, old, new):
        """Keeps the file's size and time, as an upgrade may."""
        file = self.folder / name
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


def test_an_edit_behind_a_package_or_a_plain_import_is_seen(install):
    assert install.run() == "21 compiled"
    install.edit("../package/offset.py", "1", "5")
    assert install.run() == "25 compiled"
    install.edit("../package/sign.py", "1", "2")
    assert install.run() == "45 compiled"


def test_a_cache_folder_that_fails_after_import_costs_only_time(install):
    spoil = "import shutil; f = answer._cache.cache_path; shutil.rmtree(f); open(f, 'w').close()\nanswers ="
    command = [sys.executable, "-B", "-c", SCRIPT.replace("answers =", spoil), "10"]
    assert subprocess.check_output(command, cwd=install.root, text=True).split() == ["21", "compiled"]


def test_a_cut_off_cache_file_is_replaced(install):
    install.run()
    (file,) = install.cached_files()
    file.write_bytes(file.read_bytes()[:200])
    assert install.run() == "21 compiled"
    assert file.stat().st_size > 200


def test_a_read_only_install_caches_elsewhere_or_not_at_all(install):
    # A file in a folder's place stops even a user whom permissions do not.
    (install.folder / "__pycache__").touch()
    install.home.touch()
    assert install.run() == "21 compiled"
    install.home.unlink()
    assert [install.run(), install.run()] == ["21 compiled", "21 cached"]


@pytest.mark.parametrize("pairs", [2, pytest.param(5, marks=pytest.mark.long)])
def test_workers_that_start_at_once_each_get_their_own_signature(install, pairs):
    workers = [install.start(number) for number in ("10", "0.25") * pairs]
    assert [worker.communicate()[0].split()[0] for worker in workers] == ["21", "1.5"] * pairs
    assert install.start("0.25", "10").communicate()[0].split() == ["1.5", "21", "cached"]
    assert not list(install.root.rglob("*.tmp"))


def test_a_warm_start_does_not_load_the_compiler():
    # The modules that compiling loads are found by compiling, so the test knows none by name.
    script = """
import sys, numba, holdem_env
env = holdem_env.env(); env.reset(seed=0); env.last(); env.step(1)
warm = set(sys.modules)
numba.njit(lambda: 1)()
print(sum(name.startswith("numba") for name in set(sys.modules) - warm))
"""
    for _ in range(2):  # The first may have to compile.
        printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert int(printed) > 10
