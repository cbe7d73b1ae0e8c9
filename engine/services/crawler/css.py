"""Works around a fault in how Lexbor matches CSS selectors.

For `:is(p, dd) a` it tries only the link's parent, and no further ancestor. The same holds for `:where`, `:not` and
`:has`, and before `~`. With a star in front, as in `*:is(p, dd) a`, it is right. The engine's own selectors are written
that way, and those of a playbook pass through `with_stars`.
"""

import re

_TEXT_OR_BARE_PSEUDO_CLASS = re.compile(
    r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.:?)|(?<![^\s(,>+~])(?=:(?:is|where|not|has)\()""", re.IGNORECASE
)


def with_stars(selector: str) -> str:
    """Return a selector that means the same, and that Lexbor matches as a browser does."""
    return _TEXT_OR_BARE_PSEUDO_CLASS.sub(lambda found: found[1] or "*", selector)
