import pytest

from engine.base.workspace import BUNDLED


@pytest.mark.parametrize("playbook", sorted((BUNDLED / "playbooks").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_playbook_passes_tests_of_its_own(playbook, author):
    assert " 0 failed." in author("test", on=playbook)
