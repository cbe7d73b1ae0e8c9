"""Turns the bytes of a page, PDF, Word file or text file into a document."""

import re

from w3lib.encoding import html_to_unicode

from engine.core.messages import as_message
from engine.services.crawler.formats import is_pdf, is_zip, old_office_problem
from engine.services.crawler.markdown import from_html
from engine.services.crawler.page import Document, TreeReader
from engine.services.crawler.problems import Problem, ProblemError, as_unreadable

_MARKUP = ("", "text/html", "application/xhtml+xml")
_TEXT = re.compile(r"text/.*|application/(.*\+)?(json|xml)")
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.I)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")


def read(content: bytes, content_type: str, url: str, name: str | None = None, language: str = "en") -> Document:
    """Return the document in a saved file. Raise Unreadable, with the file's `name`, if it cannot be read."""
    with as_unreadable(url, name):
        return convert(content, content_type, url, language)


def convert(
    content: bytes, content_type: str, url: str, language: str | None = None, tree_reader: TreeReader | None = None
) -> Document:
    """Return the document, or raise ProblemError. The content overrules its declared type, which is often wrong.

    Scanned pages are read in `language`. Without one they raise NeedsRecognition, since reading them takes long.
    """
    if is_pdf(content):
        from engine.services.crawler.pdf import from_pdf

        return from_pdf(content, language)
    if is_zip(content):
        from engine.services.crawler.word import from_word

        if document := from_word(content, url):
            return document
    kind = content_type.partition(";")[0].strip().lower()
    if problem := old_office_problem(content, kind):
        raise ProblemError(problem)
    text = html_to_unicode(content_type, content, url=url)[1]
    if len(_CONTROL.findall(text, 0, 2000)) > len(text[:2000]) / 50:
        raise _not_a_page(kind)
    if kind in _MARKUP or _HTML_START.match(text):
        return from_html(text, url, tree_reader=tree_reader)
    if _TEXT.fullmatch(kind):
        return Document(text=text.replace("\r\n", "\n").strip())
    raise _not_a_page(kind)


def _not_a_page(kind: str) -> ProblemError:
    if "wordprocessingml" in kind:
        return ProblemError(Problem("word_damaged"))
    return ProblemError(Problem("binary_data") if kind in _MARKUP else Problem("wrong_type", as_message(kind)))
