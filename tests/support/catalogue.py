"""A publisher's catalogue on loopback, whose pages share a layout, and a model that reads them."""

import json
import random
import re

GIVEN = ["Ada", "Ben", "Clara", "David", "Elif", "Felix", "Greta", "Hanna"]
FAMILY = ["Albers", "Brandt", "Conrad", "Dietz", "Engel", "Falk", "Graf", "Haas", "Iske"]
NOUNS = ["Garten", "Winter", "Fluss", "Spiegel", "Turm", "Brief", "Hafen", "Wald", "Schatten", "Morgen", "Leuchtturm"]
ADJECTIVES = ["stille", "letzte", "ferne", "weiße", "lange", "kalte", "leise"]
MONTHS = ["Januar", "März", "Mai", "Juli", "Oktober"]
FIELDS = {
    "title": '{ask: "Wie heißt das Buch?"}',
    "author": '{ask: "Wer hat es geschrieben?"}',
    "translator": '{ask: "Wer hat es übersetzt?"}',
    "pages": '{ask: "Wie viele Seiten hat es?", type: integer}',
    "published": '{ask: "Wann ist es erschienen?", type: date}',
}
PLAYBOOK = """\
language: de
model: {{name: stub, base_url: "{llm}", max_attempts: 1, concurrency: 32}}
http: {{allow_private: true, delay: 0, per_host: 8}}
pipelines:
  books:
    source: {{file: pages.csv, key: url}}
    steps:
      - crawl: {{refresh: 30d}}
      - extract:
          learn: {learn}
          fields:
{fields}
{steps}      - approve: {{rules: [{{when: not doubts, then: approve}}]}}
"""
BLURB = "<p>Ein Roman über das Fortgehen und das Wiederkommen, erzählt in ruhigen Sätzen und mit großer Geduld.</p>" * 2


def book(number):
    chance = random.Random(number)
    author, translator = (f"{chance.choice(GIVEN)} {name}" for name in chance.sample(FAMILY, 2))
    day, month, year = chance.randint(1, 28), chance.choice([1, 3, 5, 7, 10]), chance.randint(2001, 2026)
    return {
        "title": f"Der {chance.choice(ADJECTIVES)} {chance.choice(NOUNS)}",
        "author": author,
        "translator": translator,
        "pages": chance.randint(200, 390),
        "published": f"{year}-{month:02}-{day:02}",
        "written_date": f"{day}. {MONTHS[[1, 3, 5, 7, 10].index(month)]} {year}",
        "number": number,
    }


def frame(one, content):
    return f"""<html lang="de"><head><title>Verlag Talheim</title></head><body>
    <header class="top"><a href="/">Verlag Talheim</a></header>{content}
    <footer class="bottom">Bestellnummer B{one["number"]}Z</footer></body></html>"""


def labelled(one, *, swapped=False):
    rows = [("Autor", one["author"]), ("Übersetzung", one["translator"])][:: -1 if swapped else 1]
    rows += [("Umfang", f"{one['pages']} Seiten"), ("Erschienen", one["written_date"])]
    facts = "".join(f"<dt>{label}:</dt><dd>{value}</dd>" for label, value in rows)
    return frame(one, f'<main class="book"><h1>{one["title"]}</h1><dl class="facts">{facts}</dl>{BLURB}</main>')


def unlabelled(one, *, swapped=False):
    """Only its position tells the author from the translator."""
    people = [one["author"], one["translator"]][:: -1 if swapped else 1]
    lines = "".join(f"<li>{text}</li>" for text in (*people, f"{one['pages']} Seiten", one["written_date"]))
    return frame(one, f'<main class="book"><h1>{one["title"]}</h1><ul class="facts">{lines}</ul>{BLURB}</main>')


def mixed_up(one):
    """The page has each person under the other's label. The model knows better."""
    return labelled(one | {"author": one["translator"], "translator": one["author"]})


def redesigned(one):
    cells = [("Übertragen von", one["translator"]), ("Von", one["author"]), ("Datum", one["written_date"])]
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in [*cells, ("Seiten", one["pages"])])
    heading = f'<h1>Unser Programm</h1><h2 class="name">{one["title"]}</h2>'
    return frame(one, f'<main class="book">{heading}<table class="data">{rows}</table>{BLURB}</main>')


class Catalogue:
    """`answer(field, book, prompt)` gives the model's value, and may be replaced."""

    def __init__(self, ws, web, llm):
        self.ws, self.web, self.llm, self.books = ws, web, llm, []
        self.calls = []
        """For each request its purpose, the book's number, and the fields."""
        self.answer = lambda name, one, prompt: one[name]
        self.score = lambda name, one: 0.95
        llm.reply = self._reply
        ws.set_time("2027-03-01T09:00")

    def playbook(self, *steps, learn="true", fields=FIELDS):
        listed = "\n".join(f"            {name}: {options}" for name, options in fields.items())
        more = "".join(f"      - {step}\n" for step in steps)
        self.ws.playbook(PLAYBOOK.format(llm=self.llm.url, learn=learn, fields=listed, steps=more))

    def posting_playbook(self, *, by_person, posts_per_day):
        """Make a post of each book, with its title and author."""
        ws = self.ws
        self.playbook('generate: {template: "{{ fields.title }} von {{ fields.author }}"}', "check")
        ws.change("    steps:", "    platforms: [outbox]\n    steps:")
        ws.change("then: approve", "then: review" if by_person else "then: approve")
        outbox = f"outbox: {{adapter: folder, limits: {{max_posts_per_day: {posts_per_day}}}}}"
        ws.playbook(ws.path.read_text() + f"      - publish\nmode: live\nplatforms: {{{outbox}}}\n")

    def add(self, count, layout=labelled):
        for one in map(book, range(len(self.books), len(self.books) + count)):
            self.books.append(one)
            self.web.pages[f"/b/{one['number']}"] = layout(one)
        self.ws.write("pages.csv", "url\n" + "".join(f"{self.web.url}/b/{one['number']}\n" for one in self.books))

    def run(self):
        """Run the engine, and return the requests that this took."""
        self.calls = []
        self.ws.run()
        return self.calls

    def items(self):
        return {int(item["source_url"].rpartition("/")[2]): item for item in self.ws.items()}

    def file(self, number, folder):
        item_id = self.items()[number]["id"]
        (path,) = [path for path in self.ws.files(folder) if item_id in path.name]
        return path

    def published(self):
        """The public values by the book's number."""
        from engine.mapping.published import profiles

        with self.ws.open() as ctx:
            found = list(profiles(ctx, next(iter(ctx.playbook.declared_pipelines))))
        return {int(one.key.rpartition("/")[2]): {value.name: value.value for value in one.values} for one in found}

    def wrong(self):
        return [
            (number, name, value)
            for number, values in self.published().items()
            for name, value in values.items()
            if value != self.books[number].get(name, value)
        ]

    def _reply(self, request):
        asked = request["response_format"]["json_schema"]["schema"]["properties"]
        prompt = request["messages"][-1]["content"]
        one = self.books[int(re.search(r"B(\d+)Z", prompt)[1])]
        is_validation = "score" in json.dumps(asked)
        self.calls.append(("validate" if is_validation else "extract", one["number"], *asked))
        if is_validation:
            return {name: {"reason": "", "quality": "high", "score": self.score(name, one)} for name in asked}
        return {name: self._field(name, one, prompt) for name in asked}

    def _field(self, name, one, prompt):
        if name == "summary":
            return {
                "sentences": [{"text": "Ein Roman über das Fortgehen.", "quotes": ["Ein Roman über das Fortgehen"]}]
            }
        value = self.answer(name, one, prompt)
        if isinstance(value, tuple):
            return {"value": value[0], "quote": value[1]}
        return {"value": value, "quote": one["written_date"] if name == "published" else value and str(value)}
