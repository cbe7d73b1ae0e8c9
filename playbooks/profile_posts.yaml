# yaml-language-server: $schema=../schemas/playbook.schema.json
# Turns finished profiles into post drafts. It needs no key and no network:
#
#   engine run playbooks/profile_posts.yaml --once
#
# The drafts wait in storage/queue/profile_posts/pending/. They hold only values that are beyond doubt or that a person
# confirmed. To post about your own profiles, copy `platforms` and the pipeline `announcements` into their playbook.
version: 1
language: de
timezone: Europe/Berlin
mode: dry_run

platforms:
  outbox: {adapter: folder}

pipelines:
  projects:
    source: {file: data/pages.csv, key: url}
    steps:
      - crawl
      - extract:
          fields:
            title: {select: h1, required: true}
            summary: {select: .lead, required: true}
            leader: {select: .leader}
      - approve:
          rules: [{when: not doubts, then: approve}]

  announcements:
    source: {pipeline: projects, where: "source.summary != ''"}
    platforms: [outbox]
    steps:
      - generate:
          template: |
            Aus der Forschung: {{ source.title }}

            {{ source.summary }}
            {% if source.leader %}

            Leitung: {{ source.leader }}
            {% endif %}
      - check: {length: {min: 80, max: 1300}}
      - approve
      - publish
