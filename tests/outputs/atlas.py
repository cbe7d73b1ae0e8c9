"""A mapping playbook on saved pages, which needs no model, with a site and two exports."""

import html

PLAYBOOK = """
language: de
timezone: Europe/Berlin
entities:
  university: {file: universities.csv, label: {de: Hochschulen, en: Universities}}
define:
  steps: &steps
    - crawl
    - extract:
        fields:
          title: {select: h1}
          summary: {select: .summary}
          institution: {select: .institution, entity: university, label: {de: Hochschule, en: University}}
          topics: {select: li, type: list, label: {de: Themen, en: Topics}}
          share: {select: .share, type: number}
    - normalize
    - render: {template: profile.md}
    - approve: {rules: [{when: not doubts, then: approve}]}
pipelines:
  projects: {label: {de: Projekte, en: Projects}, source: {folder: projects}, steps: *steps}
  services: {label: {de: Dienste, en: Services}, source: {folder: services}, steps: *steps}
outputs:
  - site: {from: [projects, services], to: public, languages: [de, en]}
  - export: {from: [projects, services], to: all.csv}
  - export: {from: [projects], to: projects.json}
"""
UNIVERSITIES = """\
id,name,aliases,city,internal
talheim,Universität Talheim,UTH,Talheim,Rechnung offen
seefeld,Technische Hochschule Seefeld,TH Seefeld,Seefeld,
"""
MARKUP = '</script><img src=x onerror=alert(1)> [a](javascript:alert(1)) {{ 7*7 }} & "so"'


def page(ws, name, title, summary="Ein Vorhaben.", institution="Universität Talheim", topics=(), share=""):
    values = {"summary": summary, "institution": institution, "share": share}
    body = "".join(f'<p class="{key}">{html.escape(value)}</p>' for key, value in values.items() if value)
    listed = "".join(f"<li>{html.escape(topic)}</li>" for topic in topics)
    ws.write(f"{name}.html", f'<meta charset="utf-8"><h1>{html.escape(title)}</h1>{body}<ul>{listed}</ul>')


def atlas(ws):
    ws.write("universities.csv", UNIVERSITIES)
    ws.write("profile.md", "# {{ fields.title }}\n\n{{ fields.summary }}")
    page(
        ws,
        "projects/moor",
        "Moorsensor",
        "Misst bei München den Wasserstand.",
        "TH Seefeld",
        ["Klima", "Daten"],
        "12,5",
    )
    page(ws, "projects/archiv", "Stadtarchiv", "Liest Akten aus Muenster an der Straße.", topics=["Daten"])
    page(ws, "services/markup", f"=Chat {MARKUP}", f"@Text {MARKUP}", topics=[MARKUP])
    return ws.playbook(PLAYBOOK)
