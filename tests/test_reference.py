"""The references are generated from the code. `python -m tests.test_reference` writes them again."""

import inspect
import re
import tempfile
from pathlib import Path

import pytest
import typer

import assistant.tools
import bot.features
import scheduled_tasks
import services
from assistant.tool import Tool
from bot.app import App
from bot.cli.table import load_commands
from bot.command import Command, Tap
from config import Settings, build_settings
from services.core.scheduler import Job
from services.core.section import Source
from services.plugins import declarations, needs

ROOT = Path(__file__).parent.parent
GIVEN_PER_CALL = {"turn", "action", "ask", "update_key", "open_foreign"}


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


def reference():
    with tempfile.TemporaryDirectory() as home:
        defaults = build_settings({"DAYWARD_HOME": home})
    command_line = typer.main.get_command(load_commands()).commands
    commands = sorted(declarations(bot.features, Command), key=lambda command: command.name)
    return "\n".join(
        [
            "# Reference\n\nGenerated from the code by `python -m tests.test_reference`.\n",
            table("Telegram", ["Command", "Does"], [[f"/{c.name}", c.description] for c in commands]),
            table(
                "Command line",
                ["Command", "Does"],
                [[f"`{usage(name, c)}`", c.help] for name, c in command_line.items() if not c.hidden],
            ),
            table(
                "Jobs",
                ["Job", "Default schedule", "Does"],
                [
                    [f"`{j.name}`", f"`{j.cron(defaults)}`", j.description]
                    for j in declarations(scheduled_tasks, Job)
                ],
            ),
            table(
                "The assistant's tools",
                ["Tool", "Effect", "Loaded", "Does"],
                [
                    [
                        f"`{t.name}`",
                        t.effect.name.lower(),
                        "always" if t.always_loaded else "on demand",
                        t.activity,
                    ]
                    for t in declarations(assistant.tools, Tool)
                ],
            ),
            table(
                "Settings",
                ["Setting", "Default", "Meaning"],
                [
                    [f"`{name.upper()}`", default_of(f), f.description]
                    for name, f in Settings.model_fields.items()
                ],
            ),
        ]
    )


GENERATED = {".env.example": env_example, "docs/reference.md": reference}


@pytest.mark.parametrize("name", GENERATED)
def test_the_generated_file_is_current(name):
    assert (ROOT / name).read_text() == GENERATED[name](), "run: python -m tests.test_reference"


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w/.-]+\.(?:md|png))(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path
            heading = rf"(?im)^#+ {anchor.replace('-', '[ -]')}$"
            if not target.exists() or (anchor and not re.search(heading, target.read_text())):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


async def test_every_declaration_asks_only_for_services_that_exist(tmp_path):
    app = App(build_settings({"DAYWARD_HOME": str(tmp_path)}), "telegram")
    places = [
        (assistant.tools, Tool),
        (bot.features, Command),
        (bot.features, Tap),
        (scheduled_tasks, Job),
        (services, Source),
    ]
    plugins = [plugin for package, kind in places for plugin in declarations(package, kind)]
    for function in (
        value for plugin in plugins for value in vars(plugin).values() if inspect.isfunction(value)
    ):
        for name in set(needs(function)) - GIVEN_PER_CALL:
            declared = inspect.signature(function).parameters[name].annotation
            kinds = [kind.__name__ for kind in type(getattr(app, name)).__mro__]
            assert (
                declared in kinds if isinstance(declared, str) else isinstance(getattr(app, name), declared)
            )


if __name__ == "__main__":
    for name, generate in GENERATED.items():
        (ROOT / name).write_text(generate())
