"""The references are generated from the code. `python -m tests.test_reference` writes them again."""

import re
from pathlib import Path

import pytest
import typer

from assistant.tool import Effect, keyword_parameters
from bot.cli.table import load_commands
from bot.command import Command
from config import Settings
from services.core.scheduler import Job
from tests.support.app import with_every_feature
from tests.support.features import has

ROOT = Path(__file__).parent.parent


def default_of(field):
    return "" if field.default_factory or field.default is None else str(field.default)


def env_example():
    lines = ["# Dayward's settings. Copy this file to .env and remove the # before those that you set."]
    for name, field in Settings.model_fields.items():
        lines += ["", f"# {field.description}", f"#{name.upper()}={default_of(field)}"]
    return "\n".join(lines) + "\n"


def table(title, headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def usage(name, command):
    def part(parameter):
        if parameter.param_type_name == "argument":
            return parameter.metavar or f"[{parameter.name.upper()}]"
        return f"[{parameter.opts[0]}{f' {parameter.metavar}' if parameter.metavar else ''}]"

    return " ".join([f"dayward {name}", *map(part, command.params)])


def tools_by_effect(tools):
    for effect in Effect:
        yield [effect.name.lower(), ", ".join(sorted(f"`{t.name}`" for t in tools if t.effect is effect))]


def reference():
    app = with_every_feature()
    added = [each for feature in app.features for each in (*feature.commands, *feature.jobs)]
    command_line = typer.main.get_command(load_commands()).commands
    commands = sorted((each for each in added if isinstance(each, Command)), key=lambda command: command.name)
    return "\n".join(
        [
            "# Reference\n\nEvery command, job and tool, as `python -m tests.test_reference` reads them from"
            " the code.\n[`.env.example`](../.env.example) explains every setting.\n",
            table("Telegram", ["Command", "Does"], [[f"/{c.name}", c.description] for c in commands]),
            table(
                "Command line",
                ["Command", "Does"],
                [[f"`{usage(name, c)}`", c.help] for name, c in command_line.items() if not c.hidden],
            ),
            table(
                "Jobs",
                ["Job", "Default schedule", "Does"],
                [[f"`{j.name}`", f"`{j.cron}`", j.description] for j in added if isinstance(j, Job)],
            ),
            table("Tools", ["Effect", "Tools"], tools_by_effect(list(app.skills.built_in_tools()))),
        ]
    )


GENERATED = {".env.example": env_example, "docs/reference.md": reference}


@pytest.mark.parametrize("name", GENERATED)
def test_the_generated_file_is_current(name):
    assert (ROOT / name).read_text() == GENERATED[name](), "run: python -m tests.test_reference"


def test_every_link_in_the_manual_leads_somewhere():
    pages = {"garden.md": "garden", "stickers.md": "stickers", "work-twin.md": "twin"}
    pages["from-openkhang.md"] = "twin"
    broken, deleted = [], {page for page, feature in pages.items() if not has(feature)}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w/.-]+\.(?:md|png))(?:#([\w-]+))?\)", page.read_text()):
            if (target := page.parent / path).name in deleted:
                continue
            heading = rf"(?im)^#+ {anchor.replace('-', '[ -]')}$"
            if not target.exists() or (anchor and not re.search(heading, target.read_text())):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_a_built_in_tool_asks_by_name_only_for_what_differs_with_each_call():
    tools = with_every_feature().skills.built_in_tools()
    functions = [f for t in tools for f in (t.run, t.prepare, t.undo, t.own_words, t.claim) if f]
    assert {name for f in functions for name in keyword_parameters(f)} == {"turn", "action", "channel"}


if __name__ == "__main__":
    for name, generate in GENERATED.items():
        (ROOT / name).write_text(generate())
