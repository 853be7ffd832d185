"""A vault shared between the bot and a laptop through a bare repository, all with real git."""

import json
import os
import random
import subprocess
from collections import Counter
from datetime import UTC, datetime

from services.core import Trust
from services.vault.note import parse_note
from tests.support.driven_time import DrivenTime
from tests.support.in_process import Owner

NO_GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
TEMPLATE = "---\ncreated: {{time}}\nmood:\n---\n# {{title}}\n\n## Plans\n\n## Thoughts\n"


def git(folder, *arguments, check=True):
    settings = ("user.name=Owner", "user.email=owner@example.org", "core.quotePath=false")
    command = ["git", "-C", folder, *(word for each in settings for word in ("-c", each)), *arguments]
    return subprocess.run(command, check=check, capture_output=True, text=True).stdout.rstrip()


def write(folder, files):
    """None deletes a file."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / name).unlink()
        else:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def contents(folder):
    files = (path for path in folder.rglob("*") if ".git" not in path.parts and path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


class Clones:
    def __init__(self, folder, owner):
        self.owner, self.vault = owner, owner.vault
        self.remote, self.laptop = folder / "remote.git", folder / "laptop"
        git(folder, "init", "--bare", "-b", "main", self.remote)
        for clone in (self.laptop, self.vault):
            git(folder, "clone", self.remote, clone)

    def on_laptop(self, files):
        write(self.laptop, files)
        git(self.laptop, "add", "-A")
        git(self.laptop, "commit", "--allow-empty", "-m", "laptop")
        for tries_left in range(4, -1, -1):  # A running bot may push between the pull and the push.
            git(self.laptop, "pull", "--no-rebase", "origin", "main", check=False)
            try:
                git(self.laptop, "push", "origin", "main")
                break
            except subprocess.CalledProcessError:
                if not tries_left:
                    raise

    def commit_here(self, files):
        write(self.vault, files)
        git(self.vault, "add", "-A")
        git(self.vault, "commit", "-m", "here")

    def share(self, files):
        self.on_laptop(files)
        self.sync()

    def sync(self):
        self.owner.app.vault_git.commit()
        return self.owner.app.vault_sync.exchange()

    def use_template(self):
        self.share({".obsidian/daily-notes.json": json.dumps({"template": "Day"}), "Day.md": TEMPLATE})


def interleave_edits(folder, edits, seed):
    """Random edits on both sides, each side syncing at random moments. Counts what went wrong."""
    chance, time = random.Random(seed), DrivenTime(datetime(2027, 1, 15, 6, tzinfo=UTC))
    owner = Owner(folder, time)
    clones, app = Clones(folder, owner), owner.app
    clones.use_template()
    clones.share({"Ideas.md": "# Ideas\n"})
    # The laptop's stand-in for a person who resolves each conflict by keeping both sides.
    write(clones.laptop, {".git/info/attributes": "*.md merge=union\n"})
    written, quoted = [], []

    def edit(clone, name, line):
        path = clone / name
        text = path.read_text() if path.exists() else app.notes.layout().fill(TEMPLATE, app.clock.local())
        headings = [heading for heading in ("## Plans\n", "# Ideas\n") if heading in text]
        if headings and chance.random() < 0.5:
            path.write_text(text.replace(headings[0], f"{headings[0]}{line}\n", 1))
        else:
            path.write_text(f"{text}\n{line}\n")

    for number in range(edits):
        time.advance(minutes=chance.choice([0, 0, 1, 120]))
        line, today, kind = f"line {number}.", f"{app.clock.today()}.md", chance.random()
        if kind < 0.25:
            app.notes.append(line, line, app.clock.now())
        elif kind < 0.4:
            app.notes.append(line, f"Forwarded:\n{line}", app.clock.now(), trust=Trust.FOREIGN)
            quoted.append(line := f"> {line}")
        else:
            edit(
                clones.vault if kind < 0.5 else clones.laptop, chance.choice([today, today, "Ideas.md"]), line
            )
        written.append(line)
        if chance.random() < 0.25:
            clones.sync()
        if chance.random() < 0.25:
            clones.on_laptop({})

    clones.on_laptop({})
    clones.sync()
    clones.commit_here({"Done.md": "The edits made by hand beside the bot are committed too.\n"})
    clones.sync()
    clones.on_laptop({})
    files = contents(clones.laptop)
    text = "\n".join(content.decode() for name, content in files.items() if "(conflict" not in name)
    lines = Counter(text.splitlines())
    labelled = {
        line for start, end in parse_note(text).foreign_spans for line in text[start:end].splitlines()
    }
    return {
        "lost": sum(not lines[line] for line in written),
        "doubled": sum(lines[line] > 1 for line in written),
        "unlabelled": len(set(quoted) - labelled),
        "markers": sum(line.startswith(("<<<<<<<", "=======", ">>>>>>>")) for line in lines),
        "files that differ": len(files.items() ^ contents(clones.vault).items()),
    }
