"""Locators, merges, discovery, series and amendments go on after an upgrade. See `feature_workspace.py`."""

import shutil
from contextlib import ExitStack
from importlib.metadata import version

import pytest

from engine.mapping.published import profiles
from tests.faults.feature_workspace import ARCHIVES, SITE, FeatureWorld

LIVE = ["Lesung: announcement", "Bis bald", "Heute bis 18 Uhr"]


@pytest.fixture(params=sorted(ARCHIVES.glob("*.zip")), ids=lambda path: path.stem)
def upgraded(request, ws):
    with ExitStack() as stack:
        world = FeatureWorld(ws, stack)
        shutil.unpack_archive(request.param, ws.root)
        ws.pass_time(minutes=10)
        yield world


def public(ws, pipeline):
    with ws.open() as ctx:
        return list(profiles(ctx, pipeline))


def test_this_release_has_its_archive():
    assert (ARCHIVES / f"{version('playbook-engine')}.zip").is_file(), "Run python -m tests.faults.feature_workspace."


def test_the_first_run_fetches_asks_and_sends_nothing(upgraded):
    before = upgraded.ws.statuses()
    assert upgraded.ws.run() == 0
    assert (upgraded.web.paths(), upgraded.llm.prompts) == ([], [])
    assert (upgraded.ws.statuses(), upgraded.ws.published()) == (before, LIVE)


def test_the_learnt_locators_read_a_new_page(upgraded):
    upgraded.add_books(1)
    upgraded.ws.run()
    book, profile = upgraded.catalogue.books[-1], public(upgraded.ws, "books")[-1]
    assert {value.name: value.value for value in profile.values} == {n: book[n] for n in ("title", "author", "pages")}
    assert upgraded.llm.prompts == []


def test_what_was_merged_or_told_apart_stays_so_through_a_refresh(upgraded):
    upgraded.ws.pass_time(days=31)
    upgraded.ws.run()
    former = {one.key: sorted(other.id for other in one.former_ids) for one in public(upgraded.ws, "projects")}
    assert former == {"primary": upgraded.project_ids("alias", "merged"), "one": [], "namesake": []}
    assert upgraded.json("duplicates") == []


def test_discovery_proposes_only_what_is_new(upgraded):
    upgraded.list_projects("/v/moor", "/v/klang", "/v/wald")
    upgraded.ws.pass_time(days=31)
    upgraded.ws.run()
    found = [(item["source_url"].removeprefix(SITE), item["status"]) for item in upgraded.ws.items(pipeline="found")]
    assert sorted(found[1:]) == [("/v/klang", "rejected"), ("/v/moor", "crawled"), ("/v/wald", "crawled")]


def test_the_ad_hoc_post_and_the_reminder_go_out_once_at_their_times(upgraded):
    ws, due = upgraded.ws, list(LIVE)
    for time, text in ("2027-03-02T09:01", "Am Freitag ist Inventur"), ("2027-03-07T17:01", "Lesung: reminder"):
        ws.set_time(time)
        ws.run()
        due.append(text)
        assert sorted(ws.published()) == sorted(due)


def test_approving_the_open_correction_edits_the_live_post(upgraded):
    upgraded.command("approve", *upgraded.ids("notes", "corrected"))
    upgraded.ws.run()
    assert upgraded.ws.published() == [*LIVE[:2], "Heute bis 19 Uhr"]
