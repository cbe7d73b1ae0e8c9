"""Follows a page of docs/ as a reader would.

A block with `title="PATH"` is saved there, or applied there if it is a diff. In a `console` block each line after `$`
is run, and the lines below it must appear in its output. `...` stands for anything, and any date for any other.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from engine.base.workspace import BUNDLED

_BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE)
_DATE = re.compile(r"(?<=_)\d{8}(?=_)|\d{4}-\d\d-\d\d")


def blocks(page):
    """Each block's language, title and text."""
    return _BLOCK.findall((BUNDLED / "docs" / page).read_text())


def follow(steps, folder, **environment):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, title, text in steps:
        if language == "diff":
            (file,) = folder.glob(_DATE.sub("*", title))
            _patch(file, text)
        elif title:
            (folder / title).parent.mkdir(parents=True, exist_ok=True)
            (folder / title).write_text(text)
        elif language == "console":
            for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                _run(*part.splitlines(), folder=folder, environment=os.environ | environment | {"PATH": path})


def _patch(file, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != sign) for sign in "+-")
    assert file.read_text().count(old) == 1, f"{old}\nis not once in\n{file.read_text()}"
    file.write_text(file.read_text().replace(old, new))


def _run(command, *expected, folder, environment):
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0 or expected, f"{command}\n{done.stdout}"
    for line in expected:
        pattern = ".*".join(map(re.escape, re.split(r" ?\.\.\.", _DATE.sub("DATE", line))))
        assert re.search(f"^{pattern}$", _DATE.sub("DATE", done.stdout), re.MULTILINE), (
            f"{command}\n{line}\n{done.stdout}"
        )
