"""The manual's snippets, those of the docstrings, and the example."""

import doctest
import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import teamblas

ROOT = Path(__file__).parents[2]


def test_the_docstrings():
    names = ["teamblas", *(own.name for own in pkgutil.walk_packages(teamblas.__path__, "teamblas."))]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(own.failed for own in results) == 0
    assert sum(own.attempted for own in results) > 30


def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/python.md").read_text().replace("\n```\n", "\n\n")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0))
    assert (failed, attempted > 20) == (0, True)


def test_felupe_gets_its_own_answer(need):
    need("felupe")
    example = [sys.executable, ROOT / "python/examples/rubber_cube.py", "--cells", "3"]
    assert subprocess.run(example, check=True, capture_output=True, text=True).stdout.count("teamblas saves") == 2
