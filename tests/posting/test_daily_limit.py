"""Posts and the daily limit: nothing goes out at a time that nobody chose. 2027-05-10 is a Monday."""

import itertools
import json
import time

import pytest

from engine.posting.steps.generate import Generate
from tests.support.shop import BY_RULE, GENERATE, TITLES, automatic, books, shop

DATED = 'schedule: {date: "{{ source.date }}"}'
FRIDAY_IS_FULL = "It cannot go out at 2027-05-14 17:00. That day's limit on outbox is taken (max_posts_per_day: 1)."
with_and_without_a_schedule = pytest.mark.parametrize("steps", [("schedule", "publish"), ("publish",)])


def sent_by(ws, moment):
    ws.set_time(f"2027-05-{moment}+02:00")
    ws.run()
    return len(ws.published())


def times(ws):
    return [item["scheduled_at"] and item["scheduled_at"][8:16] for item in ws.items()]


def drafts(ws, count, steps=("publish",), **options):
    shop(ws, count, steps=(GENERATE, "check", "approve", *steps), **{"limit": 1} | options).run()
    return ws.files("pending")


def approve_for(ws, path, moment):
    ws.change("scheduled_at:", f"scheduled_at: {moment}", path)
    ws.move(path, "approved")
    ws.run()


def pipelines(ws, top, **steps):
    """Three records for each pipeline, all approved by rule. Each keyword gives a pipeline's `schedule` step."""
    text = f"mode: live\ntimezone: Europe/Berlin\n{top}\nplatforms: {{outbox: {{adapter: folder}}}}\npipelines:\n"
    for name, step in steps.items():
        ws.write(f"{name}.json", json.dumps([{"title": f"{name} {number}"} for number in range(3)]))
        text += f"  {name}:\n    source: {{file: {name}.json, key: title}}\n    platforms: [outbox]\n    steps:\n"
        text += "".join(f"      - {one}\n" for one in (GENERATE, "check", BY_RULE, step, "publish") if one)
    return ws.playbook(text)


@with_and_without_a_schedule
def test_a_time_on_a_day_whose_limit_is_used_is_blocked_at_once_and_never_moved(ws, steps):
    ws.set_time("2027-05-14T10:00+02:00")
    first, second = drafts(ws, 2, steps)
    approve_for(ws, first, "14.05.2027 10:00")
    approve_for(ws, second, "14.05.2027 17:00")
    assert FRIDAY_IS_FULL in ws.item(status="blocked")["reason"]
    assert [sent_by(ws, moment) for moment in ("14T17:00", "15T00:00", "15T09:00")] == [1, 1, 1]


@with_and_without_a_schedule
def test_the_post_that_was_approved_first_keeps_its_day_even_if_its_time_is_later(ws, steps):
    ws.set_time("2027-05-10T10:00+02:00")
    first, second = drafts(ws, 2, steps)
    approve_for(ws, first, "14.05.2027 19:00")
    approve_for(ws, second, "14.05.2027 17:00")
    assert FRIDAY_IS_FULL in ws.item(id=second.stem, status="blocked")["reason"]
    assert [sent_by(ws, moment) for moment in ("14T17:00", "14T19:00")] == [0, 1]


@with_and_without_a_schedule
def test_a_post_for_a_full_day_goes_out_at_its_time_once_the_limit_is_raised(ws, steps):
    ws.set_time("2027-05-10T10:00+02:00")
    for path in drafts(ws, 2, steps):
        approve_for(ws, path, "14.05.2027 17:00")
    ws.move(ws.file("attention"), "approved")
    ws.run()
    assert ws.statuses()[1] == "blocked"
    ws.change("max_posts_per_day: 1", "max_posts_per_day: 2")
    ws.move(ws.file("attention"), "approved")
    assert [sent_by(ws, moment) for moment in ("14T16:59", "14T17:00")] == [0, 2]


def test_a_full_day_is_reported_as_soon_as_the_file_is_saved(ws, caplog):
    ws.set_time("2027-05-10T10:00+02:00")
    first, second = drafts(ws, 2)
    approve_for(ws, first, "14.05.2027 10:00")
    ws.change("scheduled_at:", "scheduled_at: 14.05.2027 17:00", second)
    ws.run()
    assert FRIDAY_IS_FULL in caplog.text


def test_more_records_for_one_day_than_the_limit_are_blocked_in_advance(ws):
    ws.set_time("2027-05-10T10:00+02:00")
    shop(ws, 2, steps=automatic(DATED), limit=1, date="14.05.2027 17:00").run()
    assert ws.statuses() == ["scheduled", "blocked"]


def test_lowering_the_limit_blocks_the_later_of_two_dated_posts(ws):
    ws.set_time("2027-05-10T10:00+02:00")
    first, second = drafts(ws, 2, limit=2)
    approve_for(ws, first, "14.05.2027 17:00")
    approve_for(ws, second, "14.05.2027 10:00")
    ws.change("max_posts_per_day: 2", "max_posts_per_day: 1")
    ws.run()
    assert ws.statuses() == ["blocked", "approved"]


def test_posts_over_the_limit_wait_for_the_next_mornings_that_are_not_paused(ws):
    ws.set_time("2027-05-10T15:00+02:00")
    pipelines(ws, "schedule: {at: [18:00], pause: [{from: 2027-05-11, to: 2027-05-12}]}", news=None, books="schedule")
    ws.write("books.json", json.dumps([{"title": "Faust"}]))
    ws.change("file: books.json", "where: 'false', file: books.json")
    ws.run()
    assert times(ws) == [None, "13T09:00", "14T09:00"]
    assert "It waits until 2027-05-13 09:00." in ws.items()[1]["reason"]
    moments = ("11T00:05", "11T09:00", "13T00:05", "13T08:59", "13T09:00", "14T00:05", "14T09:00")
    assert [sent_by(ws, moment) for moment in moments] == [1, 1, 1, 1, 2, 2, 3]


@with_and_without_a_schedule
def test_a_post_that_missed_its_morning_does_not_go_out_at_night(ws, steps):
    ws.set_time("2027-05-10T15:00+02:00")
    shop(ws, 2, steps=automatic(*steps[:-1]), limit=1).run()
    assert [sent_by(ws, moment) for moment in ("11T00:05", "11T23:30", "12T03:00", "12T09:00")] == [1, 1, 1, 2]


def test_an_engine_that_only_runs_early_in_the_day_still_sends_what_is_overdue(ws):
    ws.set_time("2027-05-10T07:00+02:00")
    shop(ws, 2, steps=automatic(), limit=1).run()
    assert [sent_by(ws, moment) for moment in ("11T07:00", "12T07:00")] == [1, 2]


def test_a_new_approval_does_not_take_the_morning_of_a_post_that_waits(ws):
    ws.set_time("2027-05-10T15:00+02:00")
    first, second, third = drafts(ws, 3)
    for path in (second, third):
        ws.move(path, "approved")
    ws.run()
    ws.move(first, "approved")
    assert sent_by(ws, "11T07:00") == 1
    assert times(ws) == ["12T09:00", None, "11T09:00"]


def test_raising_the_limit_releases_a_post_on_the_same_evening(ws):
    ws.set_time("2027-05-10T22:30+02:00")
    shop(ws, 2, steps=automatic(), limit=1).run()
    ws.change("max_posts_per_day: 1", "max_posts_per_day: 2")
    assert sent_by(ws, "10T22:35") == 2


def test_pipelines_with_different_slots_on_one_day_take_turns_as_forecast(ws):
    ws.set_time("2027-05-03T08:00+02:00")
    pipelines(ws, "", books="schedule: {at: [09:30], days: [mon]}", quote="schedule: {at: [12:00], days: [mon]}").run()
    forecast = sorted(item["scheduled_at"] for item in ws.items())[:4]
    for day in ("03", "10", "17", "24"):
        for clock_time in ("09:30", "12:00"):
            sent_by(ws, f"{day}T{clock_time}")
    sent = sorted((item["published_at"], item["pipeline"]) for item in ws.items(status="published"))
    assert [pipeline for _, pipeline in sent] == ["books", "quote", "books", "quote"]
    assert [moment for moment, _ in sent] == forecast


def test_a_pipeline_without_a_schedule_takes_turns_with_one_that_has_slots(ws):
    ws.set_time("2027-05-10T08:00+02:00")
    pipelines(ws, "", news=None, quote="schedule: {at: [12:00]}").run()
    for day in (11, 12, 13):
        for clock_time in ("09:00", "12:00"):
            sent_by(ws, f"{day}T{clock_time}")
    sent = sorted((item["published_at"], item["pipeline"]) for item in ws.items(status="published"))
    assert [pipeline for _, pipeline in sent] == ["news", "quote", "news", "quote"]


def test_check_says_when_slots_exceed_the_limit(ws):
    pipelines(ws, "", books="schedule: {at: [09:30], days: [mon, wed]}", quote="schedule: {at: [12:00], days: [mon]}")
    result = ws.cli("check")
    assert result.returncode == 0
    assert "'outbox' has 2 slots on mon, but max_posts_per_day is 1." in result.stdout + result.stderr


def test_check_counts_a_shared_slot_once(ws):
    result = pipelines(ws, "schedule: {at: [09:30]}", books="schedule", quote="schedule: {at: [09:30]}").cli("check")
    assert result.returncode == 0
    assert "Warning" not in result.stdout + result.stderr


def test_slots_that_are_close_together_keep_their_times(ws):
    ws.set_time("2027-05-10T08:00+02:00")
    shop(ws, 2, top='schedule: {at: ["09:00", "09:15"]}', steps=automatic("schedule"), limit=2).run()
    assert times(ws) == ["10T09:00", "10T09:15"]
    assert [sent_by(ws, moment) for moment in ("10T09:04", "10T09:14", "10T09:15")] == [1, 1, 2]


@pytest.mark.parametrize(("late", "sent"), [("", 0), (", late: 12h", 1)])
@pytest.mark.parametrize("date", ["", "10.05.2027 18:00"])
def test_a_missed_evening_is_not_made_up_at_night_unless_late_says_so(ws, date, late, sent):
    ws.set_time("2027-05-10T08:00+02:00")
    shop(ws, top=f"schedule: {{at: [18:00]{late}}}", steps=automatic(DATED), date=date).run()
    assert sent_by(ws, "11T03:00") == sent


@pytest.mark.parametrize("steps", [(DATED, "publish"), ("schedule", "publish"), ("publish",)])
def test_a_written_time_follows_a_corrected_timezone(ws, steps):
    ws.set_time("2027-05-10T08:00")
    (path,) = drafts(ws, 1, steps, date="14.05.2027 10:00")
    approve_for(ws, path, "" if DATED in steps else "14.05.2027 10:00")
    ws.change("Europe/Berlin", "America/New_York")
    ws.run()
    assert ws.item()["scheduled_at"] == "2027-05-14T10:00:00-04:00"
    assert [sent_by(ws, moment) for moment in ("14T10:00", "14T15:59", "14T16:00")] == [0, 0, 1]


def test_a_date_that_is_counted_from_now_does_not_move(ws):
    ws.set_time("2027-05-10T08:00+02:00")
    shop(ws, steps=automatic('schedule: {date: "{{ now.day + 2 }}.05.2027 10:00"}')).run()
    assert [sent_by(ws, moment) for moment in ("11T10:00", "12T10:00")] == [0, 1]


def test_the_limit_holds_when_the_clock_is_set_back_to_a_full_day(ws):
    shop(ws, 3, steps=(GENERATE, "check", "approve", "publish"), limit=1)
    ws.set_time("2027-05-10T10:00+02:00")
    ws.run()
    first, *others = ws.files("pending")
    ws.move(first, "approved")
    assert sent_by(ws, "10T10:00") == 1
    for path in others:
        ws.move(path, "approved")
    assert sent_by(ws, "20T10:00") == 2
    assert sent_by(ws, "10T11:00") == 2
    assert sent_by(ws, "11T11:00") == 3


@pytest.mark.parametrize("slow_draft", [None, 1, 2])
@pytest.mark.parametrize(("approved", "new"), [(1, 1), (1, 3), (3, 2), (3, 40)])
def test_new_drafts_do_not_take_the_day_from_earlier_approvals(ws, monkeypatch, approved, new, slow_draft):
    """A slow draft ends the commit that it shares with the items before it, as happens on a busy machine."""
    drafted, generate = itertools.count(1), Generate.run

    async def generate_slowly(step, item, ctx):
        time.sleep(0.06 if next(drafted) == slow_draft else 0)
        return await generate(step, item, ctx)

    rule = f'approve: {{rules: [{{when: "source.id > {approved}", then: approve}}]}}'
    shop(ws, approved, limit=approved, steps=(GENERATE, "check", rule, "publish"))
    ws.run()
    ws.approve_all()
    books(ws, approved + new)
    monkeypatch.setattr(Generate, "run", generate_slowly)
    ws.run()
    assert ws.published() == [f"Neu im Laden: {title}" for title in TITLES[:approved]]
