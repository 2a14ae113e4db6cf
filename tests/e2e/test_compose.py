"""The compose example, as Debian's Compose reads it. test_image.py builds and runs its images."""

import re
import subprocess

import pytest

from rigs.machine import REPOSITORY

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]


def test_each_service_is_a_stage_of_the_dockerfile():
    read = subprocess.check_output(["/usr/bin/docker-compose", "config"], text=True,
                                   cwd=REPOSITORY / "config" / "compose")
    assert re.findall(r"context: (.*)", read) == [str(REPOSITORY)] * 2
    stages = re.findall(r"(?m)^FROM \S+ AS (\S+)", (REPOSITORY / "Dockerfile").read_text())
    assert re.findall(r"target: (\w+)", read) == stages[1:] == ["junkd", "mail"]
