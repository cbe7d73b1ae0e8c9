# yaml-language-server: $schema=../schemas/playbook.schema.json
# Twelve books become drafts. Move one from storage/queue/quickstart/pending/ to approved/,
# and it is "published" to storage/published/outbox/. No key, account or browser is needed.
version: 1
mode: live
timezone: Europe/Berlin
language: de

limits: {max_posts_per_day: 12}

platforms:
  outbox: {adapter: folder}

pipelines:
  book_intro:
    source: {file: data/books.yaml, key: id}
    platforms: [outbox]
    steps:
      - generate:
          template: |
            Wieder gelesen: „{{ source.title }}“ von {{ source.author }} ({{ source.year }}).

            {{ source.description }}

            #Klassiker #Lesen
      - check:
          length: {min: 80, max: 500}
          forbidden: [gratis, Schnäppchen]
          duplicate: {similarity: 0.85}
          rules:
            - {require: "source.title in text", message: The title is missing.}
      - approve
      - publish
