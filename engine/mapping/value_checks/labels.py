"""Removes the label that a model has copied along with a value, as in "Location: San Francisco"."""

import re

from engine.mapping.value_checks.subject import Subject

_LABELLED = re.compile(r"(?P<label>[^\W\d_][^:|\n]{0,39}?)\s*(?::|\|)[\s|]+(?P<value>\S.*)")
_USUAL_LABEL = re.compile(
    r"(?:\w*(?:titel|name|ort|adresse|datum|leitung|leiter(?:in)?|nummer|zeit)|anschrift|tel(?:efon)?\.?|fax|e-?mail"
    r"|web(?:site|seite)?|kontakt|ansprech\w+|autor(?:in)?|verlag|preis|isbn[\d -]*|(?:\w+ )?(?:title|name|date|number)"
    r"|location|address|(?:tele)?phone|contact|authors?|publisher|price|company|category|type)",
    re.IGNORECASE,
)
_LABEL_LINE = re.compile(r"\n[ |-]*+([^\W\d_][^:|\n.!?]{0,39}?)\s*(?::| \|)")
_BY = re.compile(r"(?:by|By|Von) (?=[A-ZÄÖÜ]\S* [A-ZÄÖÜ])")
_ASKS_WHO = re.compile(r"^(?:who|wer|von wem)\b|author|autor")
_SEPARATORS = " :|•·"
_MAX_LABEL_WORDS, _MIN_LABELS_OF_A_LIST, _REACH = 4, 3, 200


def without_label(value: str, subject: Subject, page_text: str) -> str:
    """Return the value without its label, and without the separators around it. "Dune: Messiah" has no label."""
    value = value.strip(_SEPARATORS).removeprefix("- ") or value
    if (found := _LABELLED.fullmatch(value)) and _is_label(found["label"], subject, page_text):
        return found["value"]
    for name in subject.names:
        # A table or a list of definitions has no colon, but a label in a cell or on a line of its own.
        rest = value[len(name) + 1 :]
        if value.lower().startswith(f"{name} ") and re.search(
            rf"(?im)^[ |#-]*{re.escape(name)} *[:|\n][\s:|]*{re.escape(rest[:20])}", page_text
        ):
            return rest
    if (by := _BY.match(value)) and subject.asks_for(_ASKS_WHO):
        return value[by.end() :]
    return value


def _is_label(label: str, subject: Subject, page_text: str) -> bool:
    if len(label.split()) > _MAX_LABEL_WORDS:
        return False
    if subject.is_named(label):
        return True
    # Compiling a pattern for the label takes much longer than looking for its text.
    in_heading = f"# {label}: " in page_text and re.search(rf"(?m)^#+ {re.escape(label)}: \S", page_text)
    if in_heading or page_text.startswith(f"{label}: "):
        return False
    if _USUAL_LABEL.fullmatch(label):
        return not subject.is_title or bool(re.search("(?i)tit(?:el|le)|name", label))
    if subject.is_title or subject.field.type == "list":
        return False
    return (len(label.split()) < 3 and subject.is_echoed_by(label)) or _is_among_labels(label, page_text)


def _is_among_labels(label: str, page_text: str) -> bool:
    """Return True if the label begins a line in a list of facts."""
    lines = list(_LABEL_LINE.finditer(f"\n{page_text}"))
    return any(
        sum(abs(other.start() - line.start()) < _REACH for other in lines) >= _MIN_LABELS_OF_A_LIST
        for line in lines
        if line[1] == label
    )
