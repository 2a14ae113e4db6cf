"""The project's own scripts, run without root on a checkout that has one test of each kind."""

import shutil
import subprocess

import pytest

from rigs.accounts import hand_over
from rigs.machine import PATIENCE, REPOSITORY

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]


@pytest.fixture
def checkout(scratch):
    shutil.copy(REPOSITORY / "dev", scratch)
    shutil.copytree(REPOSITORY / ".ci", scratch / ".ci")
    shutil.copytree(REPOSITORY / "tests" / "e2e" / "rigs", scratch / "rigs")
    (scratch / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.25)\nproject(small NONE)\n"
                                            "enable_testing()\nadd_test(NAME unit COMMAND true)\n")
    (scratch / "test_server.py").write_text("from rigs.machine import needs_root\n"
                                            "def test_server(): needs_root('a server')\n")
    hand_over(scratch, "nobody")
    return scratch


def run_as_nobody(checkout, *command):
    return subprocess.run(command, cwd=checkout, user="nobody", group="nogroup", extra_groups=[], text=True,
                          env={"PATH": "/usr/bin:/bin"}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          timeout=PATIENCE)


def test_ci_fails_without_root(checkout):
    result = run_as_nobody(checkout, ".ci/run")
    assert result.returncode != 0
    assert "needs root" in result.stdout


def test_the_last_line_of_a_test_run_without_root_says_what_was_skipped(checkout):
    result = run_as_nobody(checkout, "./dev", "test")
    assert result.returncode == 0, result.stdout
    assert "1 skipped" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("NOT TESTED: the tests of real servers")
