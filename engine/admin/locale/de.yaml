calendar:
  months: Januar Februar März April Mai Juni Juli August September Oktober November Dezember
  weekdays: Mo Di Mi Do Fr Sa So

# The wording of the templates.
texts:
  30 days: 30 Tage
  A token acts as you, with your role.: Ein Token handelt in Ihrem Namen und mit Ihrer Rolle.
  Account: Konto
  Add: Hinzufügen
  Add records: Hinzufügen
  Add “{name}” as a new entity: „{name}“ als neue Entität anlegen
  'Added: {count}.': 'Hinzugefügt: {count}.'
  Address: Adresse
  Addresses: Adressen
  All items: Alle Einträge
  All on this page: Alle auf dieser Seite
  Analysis: Analyse
  Another name for it: Weiterer Name
  Any pipeline: Jede Pipeline
  Any platform: Jede Plattform
  Any status: Jeder Status
  API tokens: API-Token
  Approve: Freigeben
  Approve and try again: Freigeben und erneut versuchen
  Approve selected: Auswahl freigeben
  Approve while typing: Beim Schreiben freigeben
  Approved at: Freigegeben am
  Approved by: Freigegeben von
  'Approved: {count}': 'Freigegeben: {count}'
  As it stands now: Aktueller Stand
  as planned, or 2027-05-11 09:30: wie geplant, oder 11.05.2027 9:30
  at least {count} characters: mindestens {count} Zeichen
  Attention: Klären
  Back to review: Zurück zur Prüfung
  Built at {time}: Erstellt am {time}
  Calendar: Kalender
  Cancel: Abbrechen
  Checks: Prüfungen
  Choose a password: Passwort festlegen
  Clear the filters: Filter zurücksetzen
  Copy it now. It is not shown again.: Kopieren Sie es jetzt. Es wird nicht noch einmal angezeigt.
  Corrected: Korrigiert
  Cost: Kosten
  Created: Angelegt
  Ctrl: Strg
  Details: Details
  Disabled: Abgeschaltet
  Dry run: Probelauf
  Each address becomes a record. A note without an address becomes one too.: Jede Adresse wird ein Datensatz, eine Notiz ohne Adresse ebenso.
  Edit: Bearbeiten
  empty: leer
  Entities: Entitäten
  Entity for {name}: Entität für {name}
  Fields: Felder
  Find another entity: Andere Entität suchen
  Finished: Fertig
  First page: Erste Seite
  Forget {name}: '{name} vergessen'
  'Found: {count}': 'Treffer: {count}'
  Go through them one by one: Einzeln durchgehen
  Halted: Angehalten
  History: Verlauf
  I have looked on {name}, and it is not there.: 'Ich habe auf {name} nachgesehen: Dort steht es nicht.'
  In doubt: Unsicher
  In work: In Arbeit
  Invite: Einladen
  Invite someone: Jemanden einladen
  It did go out: Wurde gesendet
  It did not go out: Wurde nicht gesendet
  It is being built.: Wird erstellt.
  It is being redone.: Der Schritt wird wiederholt.
  It is not approved. The reason is below.: Nicht freigegeben. Der Grund steht unten.
  'Its queue file has an edit that could not be taken:': 'Eine Änderung in seiner Datei ließ sich nicht übernehmen:'
  'Known already: {count}.': 'Schon bekannt: {count}.'
  Leave the field: Feld verlassen
  Link: Verknüpfen
  List: Liste
  Log in: Anmelden
  Log out: Abmelden
  Make a token: Token erstellen
  Menu: Menü
  Model: Modell
  More: Mehr
  Name: Name
  Name of a new entity: Name einer neuen Entität
  Name or id: Name oder ID
  Need attention: Zu klären
  New drafts and profiles show up here.: Neue Entwürfe und Profile erscheinen hier.
  New link: Neuer Link
  New password: Neues Passwort
  Next: Weiter
  Next and previous: Weiter und zurück
  Next page: Nächste Seite
  'Next try: {time}': 'Nächster Versuch: {time}'
  'No': Nein
  No entity for “{name}”: Keine Entität für „{name}“
  No page was crawled.: Es wurde keine Seite abgerufen.
  No password yet: Noch kein Passwort
  No password yet? Open the link that the engine printed when it started, or ask an admin for an invitation.: Noch kein Passwort? Öffnen Sie den Link, den die Engine beim Start ausgegeben hat, oder bitten Sie die Verwaltung um eine Einladung.
  No pipeline has an inbox: Keine Pipeline hat einen Eingang
  No such items: Keine passenden Einträge
  Not allowed: Nicht erlaubt
  Not found: Nicht gefunden
  Note: Notiz
  Nothing needs attention: Nichts zu klären
  Nothing to review: Nichts zu prüfen
  Nothing waits.: Nichts wartet.
  Nothing went out or is scheduled in this month.: In diesem Monat ist nichts gesendet oder geplant.
  one a line: je eine Zeile
  Open: Öffnen
  optional: optional
  Outputs: Ausgaben
  Overview: Übersicht
  Pages: Seiten
  Pages are fetched and the model is asked anew from there on. Corrections stay.: Ab dort werden Seiten neu abgerufen und das Modell neu gefragt. Korrekturen bleiben.
  Passed: Bestanden
  Password: Passwort
  Platforms: Plattformen
  Playbook: Playbook
  Present password: Bisheriges Passwort
  Preview: Vorschau
  Previous: Zurück
  Prompt: Prompt
  Prompts and replies: Prompts und Antworten
  Reason: Grund
  Rebuild all: Alle neu erstellen
  Redo: Wiederholen
  Redo a step: Schritt wiederholen
  Redraft: Neu entwerfen
  Reject: Ablehnen
  Reject selected: Auswahl ablehnen
  'Rejected: {count}': 'Abgelehnt: {count}'
  Remove: Entfernen
  Remove {name}?: '{name} entfernen?'
  Reply: Antwort
  Requests: Anfragen
  Resume: Fortsetzen
  Review: Prüfen
  Revision: Revision
  Revoke: Widerrufen
  Role: Rolle
  Save: Speichern
  Save and log in: Speichern und anmelden
  Save for review: Zur Prüfung speichern
  Saved.: Gespeichert.
  Scheduled: Geplant
  Score: Bewertung
  Screenshots: Bildschirmfotos
  Search: Suchen
  Search titles, texts and ids: Titel, Texte und IDs durchsuchen
  Select: Auswählen
  Select at least one item first.: Wählen Sie zuerst mindestens einen Eintrag aus.
  Select in a list: In einer Liste auswählen
  Send it again: Erneut senden
  Send this link to {name}. It lets them choose a password, once, within 7 days.: Senden Sie diesen Link an {name}. Damit lässt sich binnen 7 Tagen einmal ein Passwort festlegen.
  Shortcuts: Tastenkürzel
  Show it on the page: Auf der Seite zeigen
  Skip to the content: Zum Inhalt
  Source: Quelle
  Source record: Datensatz
  Stop: Anhalten
  Suggestion: Vorschlag
  Switch the single keys off: Einzeltasten abschalten
  Text: Text
  That did not work: Das hat nicht geklappt
  The crawled page: Die abgerufene Seite
  The engine does not answer. These figures are out of date.: Die Engine antwortet nicht. Diese Zahlen sind veraltet.
  The engine is working on it.: Der Eintrag wird gerade bearbeitet.
  The name or the password is wrong.: Name oder Passwort ist falsch.
  The newest hits first: Die neuesten Treffer zuerst
  The password is set, and your other sessions have ended.: Das Passwort ist gesetzt. Ihre anderen Sitzungen sind beendet.
  The playbook has no outputs.: Das Playbook hat keine Ausgaben.
  The saved playbook has a fault: Das gespeicherte Playbook hat einen Fehler
  The text is written anew from the template. The present one stays in the history.: Der Text wird neu aus der Vorlage erstellt. Der bisherige bleibt im Verlauf.
  The token is revoked.: Das Token ist widerrufen.
  There is no text.: Es gibt keinen Text.
  This takes the profile off the site.: Das Profil verschwindet damit von der Website.
  Title: Titel
  To change it, edit the file. The engine reloads it by itself.: Änderungen machen Sie in der Datei. Die Engine lädt sie von selbst neu.
  To review: Zu prüfen
  To the overview: Zur Übersicht
  Today: Heute
  Tokens: Tokens
  Use it: Übernehmen
  Users: Konten
  Versions of the text: Fassungen des Textes
  Went out: Gesendet
  What fails or is blocked shows up here.: Was fehlschlägt oder blockiert ist, erscheint hier.
  What it is for: Verwendungszweck
  What should be different?: Was soll anders werden?
  What waits, and for whom: Was worauf wartet
  What went out, and what is scheduled. Times are in {zone}.: 'Was gesendet wurde und was geplant ist. Zeitzone: {zone}.'
  What you add here is kept beside the list's file, and holds for profiles that are linked from now on.: Ergänzungen werden neben der Datei der Liste gespeichert und gelten für Profile, die ab jetzt verknüpft werden.
  Why are they rejected?: Warum werden sie abgelehnt?
  Withdraw: Zurückziehen
  Without the image: Ohne das Bild
  Work: Arbeit
  'Yes': Ja
  You have no password yet.: Sie haben noch kein Passwort.
  Your edit is kept here, and is not saved: Ihre Änderung steht hier und ist nicht gespeichert
  Yours: Ihre Fassung
  '{count} characters': '{count} Zeichen'
  '{count} more': '{count} weitere'
  '{count} of {limit} characters': '{count} von {limit} Zeichen'
  '{count} stopped': '{count} gestoppt'
  '{count} to review': '{count} zu prüfen'
  '{name} is halted.': '{name} ist angehalten.'
  '{name} is resumed.': '{name} läuft wieder.'

# What the engine calls by a bare word.
words:
  new: Neu
  draft: Entworfen
  checked: Geprüft
  approved: Freigegeben
  scheduled: Geplant
  publishing: Wird gesendet
  published: Veröffentlicht
  candidate: Kandidat
  analyzed: Analysiert
  suggested: Vorgeschlagen
  executing: Wird gesendet
  executed: Gesendet
  crawled: Abgerufen
  extracted: Ausgelesen
  validated: Validiert
  normalized: Verknüpft
  translated: Übersetzt
  rendered: Gesetzt
  quality_failed: Prüfung nicht bestanden
  failed: Fehlgeschlagen
  failed_manual_check: Vielleicht gesendet
  blocked: Blockiert
  rejected: Abgelehnt
  approval_given: Freigabe erteilt
  approval_withdrawn: Zurück zur Prüfung
  confirmed_not_sent: Als nicht gesendet bestätigt
  confirmed_sent: Als gesendet bestätigt
  created: Angelegt
  edited: Bearbeitet
  gone: Aus der Quelle verschwunden
  held: Zurückgehalten
  record_changed: Datensatz geändert
  record_missing: Datensatz fehlt
  record_returned: Datensatz wieder da
  redo_requested: Wiederholung angefordert
  redraft_requested: Neuer Entwurf angefordert
  refused: Abgewiesen
  released: Nicht mehr zurückgehalten
  revisited: Erneut angesehen
  rewound: Zurückgeschickt
  skipped: Schritt übersprungen
  split: Aufgeteilt
  step_done: Schritt erledigt
  waiting: Wartet
  waits_review: Auf Prüfung durch eine Person
  waits_engine: Auf die Engine
  waits_slot: Auf einen Termin
  waits_time: Auf die geplante Zeit
  waits_limit: Auf das Limit eines anderen Tages
  waits_platform: Auf die Plattform
  waits_dry_run: Auf den Echtbetrieb
  waits_retry: Auf einen neuen Versuch
  waits_service: Auf einen Dienst
  waits_record: Auf den Datensatz
  waits_playbook: Auf das Playbook
  waits_files: Darauf, dass jemand die Dateien ordnet
  done_approve: Freigegeben
  done_save: Gespeichert
  done_reject: Abgelehnt
  done_reopen: Wieder zu prüfen
  done_redraft: Neu entworfen
  done_went_out: Als gesendet vermerkt
  viewer: Lesen
  editor: Redaktion
  admin: Verwaltung
  may_viewer: sieht Einträge, Zahlen und Ausgaben
  may_editor: bearbeitet und entscheidet außerdem, ergänzt Datensätze und Entitäten, erstellt Ausgaben und hält Plattformen an
  may_admin: setzt außerdem Plattformen fort, wiederholt Schritte und verwaltet Konten
  alt: Bildbeschreibung
  url: Link
  scheduled_at: Zeitpunkt
  pipeline: Pipeline
  platform: Plattform
  status: Status
  reply: Antwort
  comment: Kommentar
  like: Like
  max_posts_per_day: Beiträge heute
  max_comments_per_day: Kommentare heute
  max_likes_per_day: Likes heute
  breaker_closed: Erreichbar
  breaker_half_open: Neuer Versuch fällig
  breaker_open: Pausiert
  said_system: Anweisungen
  said_user: Prompt
  said_assistant: Frühere Antwort
  site: Website
  export: Export
  report: Bericht

# The engine's sentences, one by one. A {name} stands for any few words. One that is not here stays English.
messages:
  '{id} has changed since you opened it, so nothing was done.': '{id} hat sich geändert, seit Sie die Seite geöffnet haben. Es wurde nichts ausgeführt.'
  Look at it again.: Sehen Sie sich den Eintrag noch einmal an.
  '{id} may have gone out.': '{id} wurde vielleicht gesendet.'
  Look on {name}, and confirm that it is not there.: Sehen Sie auf {name} nach und bestätigen Sie, dass es dort nicht steht.
  This form is out of date, or came from another site.: Dieses Formular ist veraltet oder stammt von einer anderen Website.
  Load the page again.: Laden Sie die Seite neu.
  This takes the role {role}.: Dafür ist die Rolle „{role}“ nötig.
  Ask an admin for it.: Bitten Sie die Verwaltung darum.
  This link has been used or has expired.: Dieser Link ist verbraucht oder abgelaufen.
  Ask an admin for a new one.: Bitten Sie die Verwaltung um einen neuen.
  There were too many wrong passwords.: Es gab zu viele falsche Passwörter.
  Try again in ten minutes.: Versuchen Sie es in zehn Minuten wieder.
  The present password is wrong.: Das bisherige Passwort ist falsch.
  A password needs at least {count} characters.: Ein Passwort braucht mindestens {count} Zeichen.
  A name has up to 64 letters, digits and . _ @ -, and no spaces.: Ein Name hat bis zu 64 Buchstaben, Ziffern und . _ @ -, aber keine Leerzeichen.
  There is a user '{name}' already.: Das Konto „{name}“ gibt es schon.
  Choose another name.: Wählen Sie einen anderen Namen.
  '{name} is the only admin.': Nur {name} hat die Rolle Verwaltung.
  Make someone else one first.: Geben Sie diese zuerst einer anderen Person.
  There is nothing at this address.: Unter dieser Adresse gibt es nichts.
  The playbook has no item {id}.: Das Playbook hat keinen Eintrag {id}.
  Give a URL or a note.: Geben Sie eine Adresse oder eine Notiz an.
  '''{text}'' is not a web address.': „{text}“ ist keine Webadresse.
  Give one a line, starting with https:// or http://.: Schreiben Sie je eine in eine Zeile, mit https:// oder http:// am Anfang.
  Stopped by {name}.: Angehalten von {name}.
  Rejected by {name}.: Abgelehnt von {name}.
  The last good playbook keeps running.: Das letzte fehlerfreie Playbook läuft weiter.
  It waits for a person's review.: Wartet auf Prüfung durch eine Person.
  It has changed since it was approved, and waits for another review.: Hat sich seit der Freigabe geändert und wartet auf eine neue Prüfung.
  It is another person's post, so it waits for a person's review.: Der Beitrag stammt von jemand anderem und wartet deshalb auf Prüfung.
  The business risk is {risk}, so it waits for a person's review.: Das Geschäftsrisiko ist „{risk}“, deshalb muss eine Person prüfen.
  The approval does not cover what would go out now.: Die Freigabe deckt nicht ab, was jetzt gesendet würde.
  No rule approves it any more.: Keine Regel gibt den Eintrag mehr frei.
  'Rule {number} rejects it:': 'Regel {number} lehnt ab:'
  It is scheduled for {time}.: Geplant für {time}.
  It waits for a slot; none is in sight yet.: Wartet auf einen Termin; noch ist keiner in Sicht.
  Today's limit on {name} is used up ({limit}).: Das heutige Limit auf {name} ist ausgeschöpft ({limit}).
  It waits for another day.: Der Eintrag wartet auf einen anderen Tag.
  Its time, {time}, has passed.: Sein Zeitpunkt, {time}, ist verstrichen.
  Set a new scheduled_at; unchanged, it goes out at once.: Setzen Sie einen neuen; sonst wird sofort gesendet.
  It passed the dry run, and was not sent.: Der Probelauf ist bestanden, gesendet wurde nichts.
  'A run with `mode: live` sends it.': 'Mit `mode: live` wird gesendet.'
  '{name} is halted:': '{name} ist angehalten:'
  '`engine resume PLAYBOOK {name}` lets it go on.': Die Verwaltung kann {name} in der Übersicht fortsetzen.
  '{name} is disabled.': '{name} ist abgeschaltet.'
  'Set `enabled: true` to send it.': 'Mit `enabled: true` wird gesendet.'
  The engine stopped while it was sending.: Die Engine wurde beim Senden beendet.
  'Nobody knows whether it went out: look on {name}.': 'Ob gesendet wurde, ist unklar: Sehen Sie auf {name} nach.'
  It is tried again.: Es wird erneut versucht.
  Its record is missing from the source just now.: Sein Datensatz fehlt gerade in der Quelle.
  Its record, '{key}', is no longer in the source or no longer meets `where`.: Sein Datensatz „{key}“ steht nicht mehr in der Quelle oder erfüllt `where` nicht mehr.
  Approve it to keep it, or reject it to withdraw it.: Geben Sie das Profil frei, um es zu behalten, oder ziehen Sie es zurück.
  'Its record changed after you edited the text:': 'Sein Datensatz hat sich nach Ihrer Bearbeitung geändert:'
  Check that the text still holds.: Prüfen Sie, ob der Text noch stimmt.
  The text is empty.: Der Text ist leer.
  The text has {count} characters, and may have {most}.: Der Text hat {count} Zeichen, erlaubt sind {most}.
  The text has {count} characters, and needs at least {least}.: Der Text hat {count} Zeichen und braucht mindestens {least}.
  The text has {count} characters as {name} counts them, and the limit is {most}.: Der Text hat nach der Zählung von {name} {count} Zeichen, erlaubt sind {most}.
  Shorten it by at least {count}.: Kürzen Sie ihn um mindestens {count}.
  The text has {count} hashtags, and {name} takes {most}.: Der Text hat {count} Hashtags, {name} erlaubt {most}.
  Remove some.: Entfernen Sie einige.
  '"{words}" is forbidden.': „{words}“ ist verboten.
  '"{words}" is a stock phrase.': „{words}“ ist eine Floskel.
  '"{words}" sounds like advertising.': „{words}“ klingt nach Werbung.
  '"{words}" is not in the record.': „{words}“ steht nicht im Datensatz.
  '"{words}" speaks to whoever asked for the text.': „{words}“ richtet sich an die Person, die den Text bestellt hat.
  '"{words}" is a model''s refusal, or its talk about itself.': Mit „{words}“ lehnt das Modell ab oder spricht über sich selbst.
  '"{words}" is markup, which a platform shows as it stands.': „{words}“ ist eine Formatierung, die eine Plattform wörtlich zeigt.
  '"{words}" is a placeholder that was not filled in.': „{words}“ ist ein Platzhalter, der nicht gefüllt wurde.
  Leave it out.: Lassen Sie das weg.
  Correct it, or leave it out.: Korrigieren Sie das oder lassen Sie es weg.
  Say something particular, or leave it out.: Werden Sie konkret oder lassen Sie das weg.
  Say it plainly, or leave it out.: Sagen Sie es schlicht oder lassen Sie es weg.
  '{id} has the very same text.': '{id} hat genau denselben Text.'
  Write another.: Schreiben Sie einen anderen.
  The text is {share} like {id}, as in {words}.: Der Text gleicht {id} zu {share}, etwa in {words}.
  Reword it.: Formulieren Sie ihn um.
  The link {url} is missing from the text.: Der Link {url} fehlt im Text.
  Put it in.: Fügen Sie ihn ein.
  The playbook did not supply {url}.: '{url} stammt nicht aus dem Playbook.'
  Take it out.: Nehmen Sie das heraus.
  The text is off topic.: Der Text verfehlt das Thema.
  'It needs at least {count} of:': 'Er braucht mindestens {count} von:'
  'It does not meet:': 'Nicht erfüllt:'
  The post needs an image on {name}, and has none.: Der Beitrag braucht auf {name} ein Bild und hat keines.
  '''{text}'' is not a date.': „{text}“ ist kein Datum.
  '''{text}'' can be read as more than one date.': „{text}“ kann mehr als ein Datum bedeuten.
  Write it as 2027-05-11 09:30 or 11.05.2027 9:30.: Schreiben Sie 11.05.2027 9:30 oder 2027-05-11 09:30.
  '''{text}'' is no number.': „{text}“ ist keine Zahl.
  '''{text}'' can mean more than one number.': „{text}“ kann mehr als eine Zahl bedeuten.
  '''{text}'' is no date (2027-05-11).': „{text}“ ist kein Datum (11.05.2027).
  '''{text}'' is no e-mail address.': „{text}“ ist keine E-Mail-Adresse.
  The model quotes "{quote}", which is not on the page.: Das Modell zitiert „{quote}“, doch das steht nicht auf der Seite.
  The model gave no quote for its suggestion.: Das Modell nennt für seinen Vorschlag kein Zitat.
  Of the suggestion, {part} does not stand in the quote.: Vom Vorschlag steht {part} nicht im Zitat.
  '{part} does not stand in the quote.': '{part} steht nicht im Zitat.'
  'The page does not say:': 'Auf der Seite steht nicht:'
  It is required, and the page does not give it.: Das Feld ist Pflicht, und die Seite nennt keinen Wert.
  This is the model's own wording or judgement.: Das ist die eigene Formulierung oder Einschätzung des Modells.
  Check it against the quote.: Vergleichen Sie sie mit dem Zitat.
  Its score is {score}, below {least}.: Die Bewertung liegt mit {score} unter {least}.
  The model's check calls it insufficient.: Die Prüfung durch das Modell hält den Wert für unzureichend.
  The model's check of it is unusable, so it is unchecked.: Die Prüfung durch das Modell ist unbrauchbar, der Wert ist ungeprüft.
  It builds on {fields}, which is in doubt.: Der Wert baut auf dem unsicheren Feld {fields} auf.
  It builds on {fields}, which are in doubt.: Der Wert baut auf den unsicheren Feldern {fields} auf.
  This was corrected by hand, and the page no longer gives a value.: Der Wert wurde von Hand korrigiert, und die Seite nennt keinen mehr.
  This was corrected by hand, and the page now gives what stands as the suggestion.: Der Wert wurde von Hand korrigiert, und die Seite nennt jetzt den Vorschlag.
  Check that the correction still holds.: Prüfen Sie, ob die Korrektur noch stimmt.
  '''{name}'' may be {entity}, with a confidence of {confidence}.': „{name}“ könnte {entity} sein (Sicherheit {confidence}).
  It is not a known name, so '{name}' is not linked.: „{name}“ ist kein bekannter Name und deshalb nicht verknüpft.
  The model did not pick from the candidates, so '{name}' is not linked.: Das Modell hat keinen Kandidaten gewählt, deshalb ist „{name}“ nicht verknüpft.
  Under 'entities', give a candidate's id, or 'new' to add it to the list, or nothing for no link.: Wählen Sie eine Entität oder legen Sie eine neue an.
  Write it under 'translations', or leave that empty to show the original.: Übersetzen Sie selbst oder lassen Sie das Feld leer, dann erscheint das Original.
