"""The length of a text, as a reader or a platform counts it."""

import re

from engine.checks.passages import URL
from engine.kinds import Rules

_MAY_JOIN = re.compile("[^\n -\u02ff\u2010-\u2027€]")


def length(text: str, rules: Rules) -> int:
    if rules.url_length is not None:
        text = URL.sub("x" * rules.url_length, text)
    if rules.unit == "utf16":
        return len(text.encode("utf-16-le", "surrogatepass")) // 2
    if not _MAY_JOIN.search(text):
        return len(text)
    import regex

    return len(regex.findall(r"\X", text))


def overhang(text: str, most: int, rules: Rules) -> str:
    """The end of a text that is too long, from about where it crosses the limit."""
    return text[-(length(text, rules) - most) :]
