from tests.support.shop import automatic, shop

MORNINGS = 'schedule: {at: ["09:30"]}'


def test_a_schedule_step_before_the_text_is_refused(ws):
    (fault,) = shop(ws, top=MORNINGS, steps=("schedule", *automatic())).faults()
    assert "'publish' would not wait for it" in fault


def test_a_schedule_that_no_pipeline_uses_is_refused(ws):
    (fault,) = shop(ws, top=MORNINGS, steps=automatic()).faults()
    assert fault.startswith("6:1: No pipeline uses this schedule")
