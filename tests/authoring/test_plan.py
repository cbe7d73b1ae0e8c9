import json
from urllib.request import urlopen

import pytest

from engine.authoring.offline import no_network
from engine.kinds import ItemError
from tests.support.shop import BY_RULE, GENERATE, automatic, books, picture, shop

SCHEDULE = 'schedule: {at: ["09:30"], days: [mon, wed]}'


def snapshot(root):
    return {path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns) for path in root.rglob("*")}


def in_range(effort, calls):
    return effort.least_calls <= calls <= effort.most_calls


def test_it_counts_new_records_and_creates_nothing(ws, writing, llm, author):
    writing(8, keys="take: 3")
    before = snapshot(ws.root)
    assert "8 new records. The next run takes 3 (take: 3): 1, 2, 3" in author("plan")
    planned = json.loads(author("plan", "--json"))["run"]
    assert (snapshot(ws.root), llm.requests) == (before, [])
    ws.run()
    assert (planned["least_calls"], len(llm.requests), planned["most_calls"]) == (3, 3, 6)


def test_it_sees_moves_that_no_engine_has_and_changes_no_file(ws, author):
    ws.write("cover.png", picture())
    generate = 'generate: {template: "Neu: {{ source.title }}", image: cover.png}'
    shop(ws, 2, steps=(generate, "check", "approve", "publish")).run()
    moved = ws.move(ws.files("pending")[1], "approved")
    before = snapshot(ws.root)
    assert [one.id for one in author.plan().departures if one.at] == [moved.stem]
    assert snapshot(ws.root) == before


def test_it_works_beside_an_engine_that_has_the_database_open(ws, author):
    shop(ws, 2)
    with ws.open():
        ws.run()
        books(ws, 3)
        assert "1 new record." in author("plan")


def test_failing_drafts_stay_in_the_range(ws, writing, llm, author):
    writing(40, steps=("check: {forbidden: [Lest]}", "approve", "publish"), keys="backlog: 4", limit=1)
    effort = author.plan().run
    ws.run()
    assert len(llm.requests) > 8
    assert in_range(effort, len(llm.requests))


@pytest.mark.parametrize(
    "steps",
    [
        ('filter: "source.id > 14"', "check", "approve", "publish"),
        ("check", "approve: {rules: [{when: source.id < 15, then: reject}]}", "publish"),
    ],
)
def test_drafts_that_are_rejected_and_so_make_room_stay_in_the_range(ws, writing, llm, author, steps):
    writing(16, steps=steps, keys="backlog: 1", limit=0)
    effort = author.plan().run
    ws.run()
    assert (len(llm.requests), in_range(effort, 15)) == (15, True)


def test_a_filter_before_the_model_keeps_the_range_narrow(ws, writing, llm, author):
    writing(60, keys="backlog: 2", limit=1)
    ws.change("      - generate", '      - filter: "source.id > 40"\n      - generate')
    effort = author.plan().run
    ws.run()
    assert (in_range(effort, len(llm.requests)), effort.most_calls < 40) == (True, True)


def test_a_new_profile_and_its_refresh_stay_in_the_range(campus, author):
    campus.answers = {"title": ("Lernkompass", "Lernkompass")}
    campus.playbook('title: {ask: "Name?"}\nlead: {ask: "Wer leitet {{ fields.title }}?"}', "validate")
    effort = author.plan().run
    assert (effort.least_calls, effort.most_calls, effort.fetching) == (2, 3, 1)
    assert campus.web.requests == []
    campus.ws.run()
    assert len(campus.calls) == 3
    assert "takes no model call, and no fetch" in author.plan_text()
    campus.ws.pass_time(days=31)
    effort = author.plan().run
    assert (effort.least_calls, effort.most_calls, effort.fetching) == (0, 3, 1)


def test_an_answer_that_is_stored_is_not_counted(mapped, author):
    mapped.ws.change("Wie heißt das Projekt?", "Name?")
    author("redo", "--yes")
    mapped.ws.run()
    mapped.ws.change("Name?", "Anders?")
    author("redo", "--yes")
    mapped.ws.run()
    mapped.ws.change("Anders?", "Name?")
    assert author.plan().redo.most_calls == 0


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("name: stub", "name: other", "extract: model changed"),
        ("type: integer", "type: integer, required: true", "extract: fields.funding.required was added"),
        ("- validate", "- validate: 0.9", "validate: min_score was added"),
        ("- validate", "- validate\n      - render", "render: the step is new"),
    ],
)
def test_it_names_the_edit(mapped, author, old, new, why):
    mapped.ws.change(old, new)
    assert f"why: {why}\n" in author.plan_text()


def test_rules_checks_and_schedules_make_nothing_stale(ws, author):
    shop(ws, 2, steps=automatic(SCHEDULE), limit=0).run()
    ws.change("09:30", "10:30")
    ws.change("- check", "- check: {forbidden: [gratis]}")
    ws.change("{then: approve}", "{when: source.id > 0, then: approve}")
    assert author.plan().pipelines[0].stale == []
    assert "nothing to redo" in author("redo")


def test_nor_does_a_refresh(mapped, author):
    mapped.ws.change("30d", "7d")
    mapped.ws.pass_time(days=8)
    planned = author.plan()
    assert (planned.pipelines[0].stale, planned.run.fetching) == ([], 1)


def test_list_pages_and_their_items_are_stale_for_their_own_steps_only(ws, web, author):
    web.pages = {"/": '<a href="/a">A</a> <a href="/b">B</a>', "/a": "<h1>A</h1>", "/b": "<h1>B</h1>"}
    ws.playbook(f"""
        http: {{allow_private: true, delay: 0}}
        pipelines:
          all:
            source: {{records: ["{web.url}/"]}}
            steps: [{{split: a}}, crawl, {{extract: {{fields: {{title: {{select: h1}}}}}}}}]
    """)
    assert "The items from 1 list page come on top" in author.plan_text()
    ws.run()
    assert author.plan().pipelines[0].stale == []
    ws.change("select: h1", "select: body")
    ((count, step),) = [(len(work.ids), work.step) for work in author.plan().pipelines[0].stale]
    assert (count, step) == (2, "extract")


def test_the_timetable_is_what_then_happens(ws, author):
    ws.set_time("2027-03-01T06:00")
    shop(ws, 3, steps=automatic(SCHEDULE), limit=1)
    planned = [(one.at, one.about) for one in author.plan().departures]
    assert "2027-03-03 09:30  outbox  new  Woyzeck" in author.plan_text()
    ws.run()
    assert [(one.at, one.about) for one in author.plan().departures] == planned
    for count, (moment, title) in enumerate(planned, 1):
        ws.set_time(moment.isoformat())
        ws.run()
        assert ws.published()[count - 1 :] == [f"Neu im Laden: {title}"]


def test_without_a_schedule_the_daily_limit_spreads_them(ws, author):
    ws.set_time("2027-03-01T06:00")
    shop(ws, 3, steps=automatic(), limit=2, mode="dry_run").run()
    text = author.plan_text()
    assert "What would go out with `mode: live`" in text
    assert (text.count("2027-03-01 07:00"), text.count("2027-03-02 09:00")) == (2, 1)


def test_edited_checks_are_tried_on_past_posts_and_on_drafts(ws, author):
    shop(ws, 4).run()
    for file in ws.files("pending")[:3]:
        ws.move(file, "approved")
    ws.run()
    assert author.plan().pipelines[0].verdicts == []
    ws.change("- check", "- check: {forbidden: [Woyzeck, Schimmelreiter]}")
    text = author.plan_text()
    assert f"'check' would have failed 1 of the last 3 published posts:\n    {ws.items()[1]['id']}  Woyzeck" in text
    assert "'check' will fail 1 of the last 1 unsent drafts" in text


def test_a_past_post_is_compared_only_with_those_before_it(ws, author):
    generate = 'generate: {template: "Heute ist bei uns im Laden ein neues Buch angekommen: {{ source.title }}"}'
    shop(ws, 2, steps=(generate, "check", BY_RULE, "publish")).run()
    ws.change("- check", "- check: {duplicate: {similarity: 0.5}}")
    (verdict,) = author.plan().pipelines[0].verdicts
    assert [one.about for one in verdict.items] == ["Woyzeck"]


def test_a_new_judge_is_not_asked(ws, writing, llm, author):
    writing(steps=("check", BY_RULE, "publish")).run()
    ws.change("- check", "- check: {judge: {tone: ruhig}}")
    assert "needs the model for 1 of these" in author.plan_text()
    assert len(llm.requests) == 1


def test_edited_rules_are_held_against_what_people_decided(ws, author):
    shop(ws, 4).run()
    fine, edited, rejected, _ = ws.files("pending")
    ws.change("Neu im", "Jetzt im", edited)
    for file, folder in ((fine, "approved"), (edited, "approved"), (rejected, "rejected")):
        ws.move(file, folder)
    ws.run()
    ws.change("- approve", f"- {BY_RULE}")
    found = {one.summary.partition(", which ")[2]: one.items[0].about for one in author.plan().pipelines[0].verdicts}
    assert found == {
        "a person approved": "Faust",
        "a person edited first": "Woyzeck",
        "a person rejected": "Effi Briest",
        "still wait": "Der Schimmelreiter",
    }


def test_a_remote_source_is_not_read(ws, web, author):
    steps = ('generate: {template: "{{ source.title }}"}', "check", "approve", "publish")
    shop(ws, source=f'{{feed: "{web.url}/feed"}}', top="http: {allow_private: true}", steps=steps)
    assert "cannot be known" in author("plan")
    assert web.requests == []


def test_a_changed_record_is_counted_and_does_not_go_out_as_approved(ws, author):
    shop(ws, steps=(GENERATE, "check", "approve", "publish")).run()
    ws.approve_all()
    ws.change("Faust", "Urfaust", ws.root / "books.json")
    planned = author.plan()
    assert (planned.pipelines[0].changed, planned.departures) == (1, [])


def test_a_connection_past_the_gateways_is_refused_only_while_planning(web):
    web.pages["/"] = "<p>Hallo</p>"
    with no_network(), pytest.raises(ItemError, match="use no network"):
        urlopen(web.url)
    assert web.requests == []
    with urlopen(web.url) as response:
        assert response.status == 200


def rename_pipeline(ws):
    ws.change("  books:", "  titles:")


def rename_platform(ws):
    ws.change("outbox", "mailbox")


def rename_playbook(ws):
    ws.name, ws.path = "store", ws.path.rename(ws.root / "store.yaml")
    ws.queue = ws.queue.with_name("store")


def rename_playbook_and_edit_pipeline(ws):
    rename_playbook(ws)
    rename_pipeline(ws)
    ws.change("    source:", "    take: 9\n    source:")


@pytest.mark.parametrize(
    "rename", [rename_pipeline, rename_platform, rename_playbook, rename_playbook_and_edit_pipeline]
)
def test_it_follows_a_rename_as_the_run_does_and_changes_no_file(ws, author, rename):
    shop(ws, 3).run()
    ws.move(ws.files("pending")[0], "approved")
    ws.run()
    (ws.queue / "approved" / ws.file("done").name).write_bytes(ws.file("done").read_bytes())
    approved = ws.move(ws.files("pending")[0], "approved").stem
    books(ws, 4)
    rename(ws)
    before = snapshot(ws.root)
    plan = author.plan()
    assert snapshot(ws.root) == before
    assert plan.pipelines[0].new_records == 1
    planned = [send.id for send in plan.departures if send.at]
    ws.run()
    assert len(ws.items()) == 4
    assert planned == [item["id"] for item in ws.items(id=approved, status="published")]
    assert planned == [approved] or rename is rename_platform


def test_redo_marks_the_items_of_a_renamed_pipeline(ws, author):
    shop(ws, 2).run()
    rename_pipeline(ws)
    assert "Marked 2 items." in author("redo", "--step", "generate", "--yes")


def test_a_renumbered_table_has_no_new_or_missing_record(ws, author):
    shop(ws, 2).run()
    ws.write("books.json", json.dumps([{"id": 71, "title": "Woyzeck"}, {"id": 72, "title": "Faust"}]))
    (pipeline,) = author.plan().pipelines
    assert pipeline.new_records == 0
    assert pipeline.missing == 0


def test_a_later_pipeline_that_waits_for_review_leaves_the_send_times_alone(ws, author):
    shop(ws, 3, steps=automatic())
    ws.path.write_text(
        f"{ws.path.read_text()}  reviewed:\n    source: {{records: [{{id: 1}}]}}\n    platforms: [outbox]\n"
        "    steps: [{generate: {template: Heute Inventur}}, check, approve, publish]\n"
    )
    assert "not yet" not in author.plan_text()
    assert author.plan_text().count("Faust") == 1
