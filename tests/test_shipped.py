"""What ships with the engine stays true: playbooks, schemas, examples and docs."""

import json
import re

import jsonschema
import pytest

from engine.authoring.generate import generated
from engine.base import yamlfile
from engine.base.options import descriptions
from engine.base.workspace import BUNDLED
from engine.cli import main
from engine.kinds import Adapter, Check, Output, Source, Step, registered
from engine.playbook.compiler import compile_playbook

PLAYBOOKS = sorted((BUNDLED / "playbooks").glob("*.yaml"))
DOCS = [BUNDLED / "README.md", *sorted((BUNDLED / "docs").rglob("*.md"))]
KINDS = [(family, kind) for family in (Source, Step, Check, Adapter, Output) for kind in registered(family).values()]


def schema_errors(name, data):
    schema = json.loads((BUNDLED / "schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(data)]


def load(path):
    return yamlfile.parse(path.read_text(), path.name).data


def test_the_generated_files_are_current():
    assert [name for name, text in generated().items() if (BUNDLED / name).read_text() != text] == [], (
        "Run make generate."
    )


@pytest.mark.parametrize("path", PLAYBOOKS, ids=lambda path: path.stem)
def test_a_shipped_playbook_compiles_and_fits_the_schema(path):
    assert compile_playbook(path).pipelines
    assert schema_errors("playbook", load(path)) == []


@pytest.mark.parametrize("path", sorted((BUNDLED / "adapters").glob("*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_recipe_fits_the_schema(path):
    assert schema_errors("recipe", load(path)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("forbidden:", "forbiden:"), ("- approve", "- aprove"), ("key:", "kye:"), ("folder}", "folder, x: 1}")],
)
def test_an_editor_sees_a_misspelt_key(old, new):
    text = (BUNDLED / "playbooks" / "quickstart.yaml").read_text()
    assert schema_errors("playbook", yamlfile.parse(text.replace(old, new), "x").data)


def test_every_kind_describes_itself_and_its_example_fits_the_schema():
    examples = {}
    for family, kind in KINDS:
        assert kind.__doc__
        assert len(descriptions(kind)) == len(kind.model_fields), kind
        example = yamlfile.parse(kind.example, kind.kind).data
        examples.setdefault(family, []).append(example[0] if isinstance(example, list) else example)
    steps = [*examples[Step], *({"check": check} for check in examples[Check] if isinstance(check, dict))]
    pipelines = {str(number): {"steps": steps, **source} for number, source in enumerate(examples[Source])}
    platforms = {name: entry for example in examples[Adapter] for name, entry in example.items()}
    assert (
        schema_errors("playbook", {"platforms": platforms, "pipelines": pipelines, "outputs": examples[Output]}) == []
    )


def test_every_command_is_documented():
    manual = (BUNDLED / "docs" / "commands.md").read_text()
    assert [name for name in main.commands if f"`engine {name}" not in manual] == []


def test_every_link_in_the_docs_leads_somewhere():
    links = [
        (page, link) for page in DOCS for link in re.findall(r"\]\((?!https?:|mailto:)([^)#\s]+)", page.read_text())
    ]
    assert [f"{page.name}: {link}" for page, link in links if not (page.parent / link).exists()] == []
