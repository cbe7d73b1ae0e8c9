from pathlib import Path

import pytest

from tests.support.workspace import Workspace

# Each module of tests/support/fixtures brings its own fixtures.
pytest_plugins = [
    f"tests.support.fixtures.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/fixtures/[a-z]*.py"))
]


@pytest.fixture
def ws(tmp_path):
    return Workspace(tmp_path)
