"""Writes releases/features/<version>.zip: a workspace with the kinds of state that 0.1.0 did not have.

    python -m tests.faults.feature_workspace

It holds learnt locators, an alias, a merge, a separation, a discovered site, a series, an ad hoc post, an open
correction and a retraction. Run it once for each release, and never change an earlier one's file.
"""

from tests.discovery.sites import items
from tests.faults.release import RELEASES
from tests.faults.used_workspace import MADE_AT, World, write_release
from tests.support.catalogue import Catalogue

ARCHIVES = RELEASES / "features"
SITE, OTHER_SITE = "http://127.0.0.1:1002", "http://127.0.0.2:1002"
PLAYBOOK = f"""\
mode: live
language: de
timezone: UTC
model: {{name: stub, base_url: "http://127.0.0.1:1001/v1", concurrency: 32}}
http: {{allow_private: true, delay: 0}}
limits: {{max_posts_per_day: 30}}
platforms: {{outbox: {{adapter: folder}}}}
pipelines:
  books:
    source: {{file: books.csv, key: url}}
    steps:
      - crawl
      - extract:
          learn: true
          fields:
            title: {{ask: "Wie heißt das Buch?"}}
            author: {{ask: "Wer hat es geschrieben?"}}
            pages: {{ask: "Wie viele Seiten hat es?", type: integer}}
      - &by_rule {{approve: {{rules: [{{when: not doubts, then: approve}}]}}}}
  projects:
    source: {{file: projects.csv, key: id}}
    steps:
      - crawl: {{refresh: 30d}}
      - extract: {{fields: {{title: {{select: h1}}, leader: {{select: .leader}}}}}}
      - *by_rule
  found:
    source: {{records: ["{SITE}/"]}}
    steps: [{{discover: {{about: Forschungsprojekte, model: false, refresh: 30d}}}}, crawl, approve]
  events:
    source: {{records: [{{id: reading, title: Lesung, date: 2027-03-08}}]}}
    platforms: [outbox]
    series:
      date: "{{{{ source.date }}}}"
      occasions: {{announcement: 7d before at 07:00, reminder: 1d before at 17:00}}
    steps:
      - generate: {{template: "{{{{ source.title }}}}: {{{{ occasion }}}}"}}
      - check
      - approve
      - schedule
      - publish
  notes:
    source: {{records: [{{id: corrected, text: Heute bis 18 Uhr}}, {{id: retracted, text: Morgen ist zu}}]}}
    platforms: [outbox]
    steps:
      - generate: {{template: "{{{{ source.text }}}}", thread: [Bis bald]}}
      - check
      - approve: {{rules: [{{then: approve}}]}}
      - publish
"""
PROJECTS = {
    "primary": (f"{SITE}/p/kompass", "Lernkompass"),
    "alias": (f"{SITE}/p/kompass?utm_source=brief", "Lernkompass"),
    "merged": (f"{OTHER_SITE}/q/kompass", "Lernkompass"),
    "one": (f"{SITE}/p/sensor", "Moorsensor"),
    "namesake": (f"{OTHER_SITE}/q/sensor", "Moorsensor"),
}


class FeatureWorld(World):
    def __init__(self, ws, stack):
        super().__init__(ws, stack)
        self.catalogue = Catalogue(ws, self.web, self.llm)
        ws.set_time(MADE_AT)
        self.add_books(20)
        for url, title in PROJECTS.values():
            self.web.pages[url.partition(":1002")[2]] = _project(title, url.partition("?")[0])
        self.web.pages["/"] = _page("Uni Talheim", items([("/projekte/", "Projekte")]))
        self.list_projects("/v/moor", "/v/klang")

    def add_books(self, count):
        self.catalogue.add(count)
        (self.ws.root / "pages.csv").unlink()  # It names the port that the system has assigned.
        self.ws.write("books.csv", "url\n" + "".join(f"{SITE}/b/{one['number']}\n" for one in self.catalogue.books))

    def list_projects(self, *paths):
        self.web.pages["/projekte/"] = _page("Projekte", items((path, f"Vorhaben {path}") for path in paths))
        self.web.pages |= {path: _project(f"Vorhaben {path}", path) for path in paths}

    def project_ids(self, *keys):
        return [self.ids("projects", key)[0] for key in keys]


def _page(title, body):
    return f'<html lang="de"><title>{title}</title><main><h1>{title}</h1>{body}</main>'


def _project(title, place):
    text = f"<p>{title} untersucht, wie Kinder lesen lernen, und erprobt dafür neue Verfahren. Mehr unter {place}.</p>"
    return _page(title, f"{text}<p>Laufzeit: 2025–2028</p><p>Leitung: <span class=leader>Ada Muster</span></p>")


def build(world):
    ws = world.ws
    ws.playbook(PLAYBOOK)
    ws.write("projects.csv", "id,url\n" + "".join(f"{key},{url}\n" for key, (url, _) in PROJECTS.items()))
    ws.run()
    world.command("merge", *world.project_ids("primary", "merged"))
    world.command("merge", "--not-same", *world.project_ids("one", "namesake"))
    world.command("reject", *world.ids("found", f"{SITE}/v/klang"))
    world.command("approve", *world.ids("events", "reading"))
    world.command("post", "Am Freitag ist Inventur", "--at", "2027-03-02 09:00")
    world.command("approve", *(item["id"] for item in ws.items(pipeline="(ad hoc)")))
    world.command("retract", *world.ids("notes", "retracted"))
    world.command("correct", *world.ids("notes", "corrected"), "--text", "Heute bis 19 Uhr")
    ws.run()


if __name__ == "__main__":
    write_release(FeatureWorld, build, ARCHIVES)
