import shutil

import pytest

from engine.base.workspace import BUNDLED
from engine.mapping.published import profiles
from tests.support.workspace import Workspace


@pytest.fixture
def shipped(tmp_path):
    shutil.copytree(BUNDLED / "playbooks", tmp_path / "playbooks")

    def workspace(name):
        ws = Workspace(tmp_path, name)
        ws.path = tmp_path / "playbooks" / f"{name}.yaml"
        return ws

    return workspace


def test_the_example_needs_no_model_and_leaves_one_doubt_to_settle(shipped):
    ws = shipped("mapping")
    assert ws.run() == 0
    assert ws.statuses() == ["approved"] * 4 + ["rendered"]
    ws.change("      id:\n", "      id: hfm-moorfeld\n", ws.file("pending"))
    ws.approve_all()
    assert ws.run() == 0
    with ws.open() as ctx:
        found = [{value.name: value for value in profile.values} for profile in profiles(ctx, "projects")]
    assert [values["institution"].entities[0].id for values in found] == [
        "uni-talheim", "th-moorfeld", "ph-gruenbrueck", "uni-talheim", "hfm-moorfeld"
    ]  # fmt: skip
    assert (found[1]["funding"].value, found[1]["start"].value) == (1200000, "2025-10-01")


def test_finished_profiles_become_drafts_that_follow_a_correction(shipped):
    ws = shipped("profile_posts")
    assert ws.run() == 0
    assert [item["status"] for item in ws.items(pipeline="announcements")] == ["checked"] * 5
    profile = ws.files("done")[0]
    ws.change("leader: Prof. Dr. Ada Muster", "leader: Ada Anders", profile)
    ws.move(profile, "approved")
    ws.run()
    assert ws.items(pipeline="announcements")[0]["text"].endswith("Leitung: Ada Anders")


def test_pipelines_that_feed_each_other_or_name_none_are_refused(ws):
    text = "pipelines:\n  a: {source: {pipeline: b}, steps: [approve]}\n  b: {source: {pipeline: %s}, steps: [approve]}"
    assert "in a circle: a <- b <- a" in ws.playbook(text % "a").faults()[0]
    assert "There is no pipeline 'c'" in ws.playbook(text % "c").faults()[0]


@pytest.mark.parametrize(("host", "calls"), [("Universität Talheim", 4), ("Hochschule Moorfeld", 5)])
def test_a_campus_project_of_twenty_fields_takes_few_calls_and_then_none(shipped, campus, monkeypatch, host, calls):
    monkeypatch.setenv("LLM_URL", campus.llm.url)
    campus.web.pages["/p"] += f"<p>{host}</p>"
    campus.answers = {"title": ("Lernkompass",) * 2, "institution": (host,) * 2, "summary": ("Eine Hilfe.", "hilft")}
    campus.translations, campus.picks = {"summary": "An aid."}, {"institution": ("th-moorfeld", 0.95)}
    campus.ws = ws = shipped("campus")
    ws.set_time("2027-03-01T09:00")
    ws.change("entities:", "http: {allow_private: true, delay: 0}\nentities:")
    ws.write("playbooks/data/projects.csv", f"url\n{campus.web.url}/p\n")
    assert ws.run() == 0
    assert (len(ws.item()["fields"]), len(campus.calls)) == (20, calls)
    campus.review()
    assert (campus.calls, campus.profiles()[0].texts["en"]) == ([], "An aid.")
    assert campus.refresh() == []
