"""Recognises a notice that a server sends with status 200 in place of the page that was asked for.

A notice has little text of its own, so a page with much is never one. Among the short pages, the structure decides
first: a password field, a challenge's script, a consent form. Known phrases in the heading are an addition.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from engine.core.messages import Message
from engine.services.crawler.addresses import is_web_url, url_key
from engine.services.crawler.links import words
from engine.services.crawler.subpages import is_ancestor, is_home

# Each notice is the object of a sentence such as "{url} shows {notice}", and is translated to fit there.
LOGIN = Message("crawler.notice.login", "a login form")
CHALLENGE = Message("crawler.notice.challenge", "a check for bots")
CONSENT = Message("crawler.notice.consent", "a request to accept cookies")
MAINTENANCE = Message("crawler.notice.maintenance", "a maintenance notice")
ERROR = Message("crawler.notice.error", "an error page")
SCRIPT_SHELL = Message("crawler.notice.script_shell", "an empty frame that scripts fill (try `browser: true`)")
WAITING_PAGE = Message("crawler.notice.waiting_page", "a page that asks its visitor to wait")
GATE = Message("crawler.notice.gate", "a login or consent page")
OVERVIEW = Message("crawler.notice.overview", "the home page or an overview")

_SHORT, _TINY = 1_500, 300
"""Limits for the characters of a page's own text, without its menus, header, footer and sidebars."""
_SURROUNDINGS = (
    "nav, aside, dialog, footer, header:not(main *, article *, :has(h1)), "
    "[role]:is([role=navigation], [role=complementary], [role=banner], [role=contentinfo]), "
    "[id]:is(#sidebar, #footer, #header), [class]:is(.modal, .sidebar, .footer)"
)
_NOT_PROSE = frozenset(("script", "style", "svg", "select", "noscript"))
_NEXT_TO_NOTHING = 20
_MAX_LABEL = 120
_KNOWN_CHALLENGE = (
    "script[id^=anubis], script[src*='within.website'], #challenge-form, #challenge-running, #challenge-error-text, "
    "#cf-wrapper, script[src*='/chl_page'], iframe[src*=_Incapsula_]"
)
_CHALLENGE = (
    "[src*=captcha i]:not(script[src*=recaptcha]), [id*=captcha i], [class*=captcha i], "
    ".cf-turnstile, altcha-widget, [data-sitekey], "
    "script[src*=challenge i]:not([src*='/cdn-cgi/']), form[action*=challenge i]"
)
_APP_ROOT = "#root, #app, #__next, #__nuxt, app-root"
_FACT = re.compile(r"[\d@]")
_LABEL = re.compile(r"[^\W\d]: ")
_NO_FACT = re.compile(r"(©|\(c\)|copyright)[\s\d–-]*|\b(\d\d?:\d\d|\d+ (Uhr|[ap]m|min\w*|partner)|404|503)\b", re.I)
"""The numbers that notices have too."""
_LOGIN_FIELDS = "input[autocomplete=username], input[name*=username i], input[name=login i]"
_AGREEING = re.compile(r"akzept|accep|acept|accett|zustimm|einwillig|einverstanden|agree|consent|akkoord", re.I)
_ABOUT_THE_SITE = re.compile(r"\b(wir|we|unser\w*|our|\w*seite|\w*site|page|server|portal)\b", re.I)
_NEEDS_SCRIPTS = re.compile(
    r"(enabl|a[ck]tiv|requir|benötig)[^.]{0,40}javascript|javascript[^.]{0,40}(enabl|a[ck]tiv)", re.I
)
_BUTTONS = "button, input[type=submit], input[type=button], [role=button], a[class*=btn i], a[class*=button i]"
_CONSENT_NAMES = "form[action*=consent i], form[action*=cookie i], a[href*=consent i], a[href*='accept' i]"
_COOKIE = re.compile(
    r"cookie|kolači|ciastecz|eväste|çerez|sütik?\b|slapuk|küpsis|sīkdat|kakor|куки|クッキー|쿠키", re.I
)
_STATE_CLASSES = {
    ERROR: re.compile(r"(^|\s)((error|page)-?404|(page-)?not-?found|error-page)(\s|$)", re.I),
    MAINTENANCE: re.compile(r"(^|\s)maintenance(-page|-mode)?(\s|$)", re.I),
}
_TITLE_PARTS = re.compile(r"\s[-–—|·»]\s|::|\|")
_STATUS_CODE = re.compile(
    r"(.*\b(http|err\w+|fehler|fout|błąd|ошибка)\W*)?(404\b.*|(40[13]|410|50[0234])(\s*[:.!–-].*)?)"
)
_PHRASES = {
    MAINTENANCE: r"wartungs(arbeit|modus|fenster|seite|pause)|^wartung$|(in|wegen) wartung|wird (gerade )?gewartet|"
    r"(vorübergehend|derzeit|zurzeit|momentan) nicht (erreichbar|verfügbar)|"
    r"(gleich|bald|in kürze) (wieder (für sie )?da|zurück)|"
    r"^maintenance$|(under|for|scheduled|site|en) maintenance|maintenance (mode|in progress|en cours|work)|"
    r"(temporarily|service|currently) (unavailable|offline|down)|be (right )?back|under construction|^coming soon|"
    r"en mantenimiento|in manutenzione|em manutenção|in onderhoud|prace (techniczne|konserwacyjne)|przerwa techniczna|"
    r"технические работы|メンテナンス中|维护中",
    ERROR: r"nicht gefunden|seite (\w+ )?(existiert|gibt es) (leider )?nicht|seite nicht (mehr )?(vorhanden|verfügbar)|"
    r"fehler (ist )?aufgetreten|zugriff verweigert|^(fehler|error|forbidden|oops|hoppla)\W*$|not (be )?found|"
    r"(can.t|couldn.t|cannot) (be )?f(ou|i)nd|(doesn.t|does not|no longer) exists?|access denied|went wrong|"
    r"(server|database) error|introuvable|non trouvée|no encontrada|non trovata|não encontrada|niet gevonden|"
    r"nie znaleziono|nenalezena|hittades inte|ikke f[ou]+n[dn]et|ei löy|bulunamadı|"
    r"не найдена|見つかりません|未找到|不存在",
    CHALLENGE: r"just a moment|not a (ro)?bot|kein (ro)?bot|are (a )?human|you (a )?(human|robot)|ein mensch sind|"
    r"checking your browser|browser wird (über|ge)prüft|attention required|^(einen|nur einen) moment",
    CONSENT: r"before you continue|bevor sie (fortfahren|zu .* weitergehen)|(verwende[nt]|nutz(en|t)|uses?) cookies|"
    r"^cookie.?(einstellungen|hinweis|settings|consent)",
    LOGIN: r"^(log.?in|sign.?in)$|(anmeldung|login) (erforderlich|required)|please (log|sign) ?in|melden sie sich an$",
}
_DETOUR_PATHS = {
    LOGIN: re.compile(r"\b(log-?[io]n|sign[-_]?in|anmelden|sso|saml2?|idp|cas|o?auth\w*|shibboleth)\b"),
    CONSENT: re.compile(r"\b(consent|cookies?|cookiewall)\b"),
    MAINTENANCE: re.compile(r"/(maintenance|wartung|offline)(\.\w+|/)?$"),
    ERROR: re.compile(r"/(40[34]|(page-)?not-?found|error|fehler)(-?40[34])?(\.\w+|/)?$"),
}


@dataclass(frozen=True)
class Verdict:
    notice: Message | None = None
    """What the page seems to be, such as LOGIN."""
    is_bare: bool = False
    """It is a heading and a sentence or two with no facts. That may be a notice in an unknown language."""


@dataclass(frozen=True)
class _Content:
    """A page's own part, without its menus, header, footer, sidebars and cookie banners."""

    tree: LexborHTMLParser
    text: str
    """Reading stops a little after _SHORT characters."""
    elements: set[int]

    def find(self, selector: str) -> list[LexborNode]:
        return [node for node in self.tree.css(selector) if node.mem_id in self.elements]

    @cached_property
    def heading(self) -> str:
        headings = self.find("h1, h2, h3")
        return words(min(headings, key=lambda node: node.tag or "")) if headings else ""

    @cached_property
    def prose(self) -> str:
        return self.text.replace(self.heading, "", 1).strip()

    @cached_property
    def has_listed_facts(self) -> bool:
        return bool(self.find("dl, th")) or len(_LABEL.findall(self.text)) > 1

    @cached_property
    def has_facts(self) -> bool:
        return self.has_listed_facts or _has_fact(self.text)

    @property
    def is_thin(self) -> bool:
        return len(self.text) < _TINY and not self.has_facts


def classify(tree: LexborHTMLParser, cookie_banners: list[LexborNode]) -> Verdict:
    """Return whether the page is a notice. The tree must still have its scripts, forms and cookie banners."""
    if tree.body is None:
        return Verdict()
    around = {node.mem_id for node in (*tree.css(_SURROUNDINGS), *cookie_banners)}
    content = _Content(tree, *_own_part(tree.body, around))
    if len(content.text) > _SHORT:
        return Verdict(CONSENT if _is_long_cookie_wall(content) else None)
    title = words(node) if (node := tree.css_first("title")) else ""
    is_bare = content.is_thin and bool(content.heading or title) and bool(re.search(r"[.!。…]", content.prose))
    return Verdict(_notice_by_structure(content, bool(cookie_banners)) or _notice_by_wording(content, title), is_bare)


def _notice_by_structure(content: _Content, has_cookie_banner: bool) -> Message | None:
    tree, text = content.tree, content.text
    if content.find("input[type=password]") and (len(text) < _TINY or not content.has_facts):
        return LOGIN
    is_challenge = content.find(_CHALLENGE) or (content.is_thin and tree.css_first(_CHALLENGE))
    # A CAPTCHA in a form with fields only protects that form.
    if tree.css_first(_KNOWN_CHALLENGE) or (is_challenge and not tree.css_first("textarea, input[type=email]")):
        return CHALLENGE
    buttons = content.find(f"{_BUTTONS}, {_CONSENT_NAMES}")
    if _is_about_cookies(text) and (buttons or content.is_thin):
        return CONSENT
    if content.is_thin:
        is_covered = has_cookie_banner and len(content.prose) < _NEXT_TO_NOTHING and not tree.css_first("iframe")
        if is_covered or any(_AGREEING.search(button.text()) for button in buttons):
            return CONSENT
        if content.find(_LOGIN_FIELDS):
            return LOGIN
        if _NEEDS_SCRIPTS.search(text) or any(len(words(root)) < _NEXT_TO_NOTHING for root in tree.css(_APP_ROOT)):
            return SCRIPT_SHELL
        if tree.css_first("meta[http-equiv=refresh i]:not([content*=url i])"):
            return WAITING_PAGE
    classes = (tree.body and tree.body.attributes.get("class")) or ""
    return next((name for name, pattern in _STATE_CLASSES.items() if pattern.search(classes)), None)


def _notice_by_wording(content: _Content, title: str) -> Message | None:
    other_words = 0 if content.has_listed_facts else 3 if content.has_facts else _MAX_LABEL
    if notice := _notice_in_labels([content.heading, *_TITLE_PARTS.split(title)], other_words):
        return notice
    if len(content.text) > 2 * _TINY or content.has_listed_facts:
        return None
    sentences = re.split(r"(?<!\d)[.!] ", content.prose)[:2]
    # Under a heading of its own, "not available" may be said of a course or a book.
    about_the_site = [one for one in sentences if not content.heading or _ABOUT_THE_SITE.search(one)]
    notice = _notice_in_labels(about_the_site, _MAX_LABEL)
    return None if notice == CONSENT else notice


def _has_fact(text: str) -> bool:
    return bool(_FACT.search(_NO_FACT.sub("", text)))


def _is_long_cookie_wall(content: _Content) -> bool:
    """Return True if the page is about cookies from its start, has a button to agree, and has no other headline."""
    if not _COOKIE.search(content.text, 0, _TINY) or len(_COOKIE.findall(content.text)) < 3:
        return False
    if any(node.mem_id not in content.elements for node in content.tree.css("h1, main, article")):
        return False
    return any(_AGREEING.search(button.text()) for button in content.tree.css(_BUTTONS))


def redirect_notice(asked: str, reached: str) -> Message | None:
    """Return what a redirect seems to have led to, or None if it looks like the same page at a new address."""
    if not is_web_url(asked) or url_key(asked) == url_key(reached):
        return None
    before, after = (unquote(urlsplit(url).path).lower() for url in (asked, reached))
    for notice, pattern in _DETOUR_PATHS.items():
        if pattern.search(after) and not pattern.search(before):
            return notice
    if is_home(asked):
        return None
    # A gate notes where to send its visitor afterwards, as in /zugang?next=/projekte/a.
    if (
        before.rstrip("/") != after.rstrip("/")
        and len(before) > 1
        and before in unquote(urlsplit(reached).query).lower()
    ):
        return GATE
    return OVERVIEW if is_ancestor(reached, asked) and not is_ancestor(asked, reached) else None


def _own_part(body: LexborNode, around: set[int]) -> tuple[str, set[int]]:
    """Return the page's own text and the ids of its elements. Reading stops once the page has proved to be long."""
    texts, elements, length = list[str](), set[int](), 0
    if body.mem_id in around:
        return "", elements
    elements.add(body.mem_id)
    # Following the nodes' pointers is faster than listing each element's children.
    node, waiting = body.first_child, list[LexborNode]()
    while (node is not None or waiting) and length <= _SHORT + 1:
        node = waiting.pop() if node is None else node
        following = node.next
        if raw := node.text_content:
            if not raw.isspace():
                texts.append(text := " ".join(raw.split()))
                length += len(text) + 1
        elif node.is_element_node and (mem_id := node.mem_id) not in around:
            elements.add(mem_id)
            tag = node.tag
            is_menu_entry = tag == "a" and (parent := node.parent) is not None and parent.tag == "li"
            if not is_menu_entry and tag not in _NOT_PROSE:
                if following is not None:
                    waiting.append(following)
                following = node.first_child
        node = following
    return " ".join(texts), elements


def _is_about_cookies(text: str) -> bool:
    """Return True if the text is only about cookies. A real page has other text before its note, or much after it."""
    places = [found.start() for found in _COOKIE.finditer(text)]
    if not places or _has_fact(text[: places[0]]):
        return False
    return places[0] < _TINY / 2 and len(text) - places[-1] < 2 * _TINY


def _notice_in_labels(labels: list[str], other_words: int) -> Message | None:
    """Return the notice that a heading names. On a page with facts, a longer heading is only about that subject."""
    for label in (label.strip().lower() for label in labels if len(label) < _MAX_LABEL):
        if _STATUS_CODE.fullmatch(label):
            return ERROR
        for notice, phrases in _PHRASES.items():
            rest, found = re.subn(rf"\b\w*(?:{phrases})\w*", "", label)
            if found and len(re.findall(r"\w+", rest)) <= other_words:
                return notice
    return None
