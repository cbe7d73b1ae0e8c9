from engine.steps.interaction import Interaction


class Reply(Interaction):
    """Answers a comment with the approved text, once. It needs `check` and then `approve` before it.

    Rules can approve a reply only under the account's own posts. It counts against `max_comments_per_day`.
    """

    kind = "reply"
    example = "reply"
    needs = ("text",)
    action = "reply"
