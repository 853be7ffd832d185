"""The owner's skills: Python files in the data folder's `skills/`."""

import asyncio
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from assistant.skills import Skills
from assistant.tool import TOOL_NAME, Effect, Outcome, Tool, TurnChannel, keyword_parameters
from config import Settings
from services.core import Database, DaywardError, ForeignTextError
from services.core.outages import Outages

LOAD_SECONDS = 10
PER_CALL = ("turn", "action")
PACKAGE = "own_skills"


class OwnSkills:
    def __init__(
        self,
        folder: Path,
        skills: Skills,
        holders: Callable[[], list[object]],
        settings: Settings,
        db: Database,
        outages: Outages,
    ) -> None:
        self.folder = folder
        self._skills, self._settings, self._db, self._outages = skills, settings, db, outages
        self._holders = holders
        """The objects whose attributes are the services that a skill can name."""
        self.tools: dict[str, list[Tool]] = {}
        self.problems: dict[str, str] = {}
        self._stamps: dict[str, tuple[int, ...]] | None = None
        self._one_at_a_time = asyncio.Lock()

    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("[!._]*.py") if path.is_file())

    def check_name(self, name: str) -> None:
        if not TOOL_NAME.fullmatch(name):
            raise DaywardError("Give it a name of English letters, digits and underscores.")
        if name not in self.tools and any(tool.skill == name for tool in self._skills.tools.values()):
            raise DaywardError(f"{name} is a built-in skill. Choose another name.")

    async def refresh(self) -> None:
        """Load the files that are new or changed, and drop the tools of those that have gone."""
        async with self._one_at_a_time:
            known = self._stamps or {}
            stamps: dict[str, tuple[int, ...]] = {}
            for path in self.files():
                with suppress(FileNotFoundError):
                    status = path.stat()
                    stamps[path.stem] = (status.st_ino, status.st_size, status.st_ctime_ns)
            if stamps == self._stamps:
                return
            changed = {name for name in known | stamps if known.get(name) != stamps.get(name)}
            for name in changed:
                self.problems.pop(name, None)
                for tool in self.tools.pop(name, []):
                    self._skills.tools.pop(tool.name, None)
            for name in sorted(changed & stamps.keys()):
                try:
                    self.check_name(name)
                    self._add(name, await _import(self.folder / f"{name}.py"))
                except DaywardError as fault:
                    self.problems[name] = f"The skill {name}.py is skipped. {fault}"
            self._stamps = stamps
            self._report()

    async def check(self) -> str:
        await self.refresh()
        if self.problems:
            raise DaywardError(" ".join(self.problems.values()))
        return ", ".join(self.tools) or f"there is none in {self.folder}"

    def _add(self, skill: str, tools: list[Tool]) -> None:
        if not tools:
            raise DaywardError("It declares no Tool.")
        for tool in tools:
            if tool.name in self._skills.tools or sum(other.name == tool.name for other in tools) > 1:
                raise DaywardError(f"There is already a tool named {tool.name}. Rename the function.")
            for function in filter(None, (tool.run, tool.prepare, tool.undo)):
                if not inspect.iscoroutinefunction(function):
                    raise DaywardError(f"Define {function.__name__} with async def.")
                for name in keyword_parameters(function):
                    if name not in PER_CALL and not any(hasattr(each, name) for each in self._holders()):
                        raise DaywardError(f"{function.__name__} asks for {name}, which is not a service.")
        self.tools[skill] = [
            replace(_contained(tool, skill), services=partial(self._services, tool))
            for tool in tools
            if self._is_wanted(tool)
        ]
        self._skills.tools.update({tool.name: tool for tool in self.tools[skill]})

    def _services(self, tool: Tool, channel: TurnChannel) -> dict[str, object]:
        """The turn's own channel comes first, so that `outbox` is the one on which the owner waits."""
        holders = [channel, *self._holders()]
        functions = filter(None, (tool.run, tool.prepare, tool.undo, tool.own_words, tool.claim))
        names = {name for function in functions for name in keyword_parameters(function)}
        return {name: getattr(each, name) for each in holders[::-1] for name in names if hasattr(each, name)}

    def _is_wanted(self, tool: Tool) -> bool:
        try:
            return bool(tool.when(self._settings))
        except Exception as error:
            raise DaywardError(f"The `when` of {tool.name} fails: {error!r}") from None

    def _report(self) -> None:
        before = self._db.get_state("broken skills", [])
        for name in set(before) - self.problems.keys():
            self._outages.clear(f"skill:{name}")
        for name, problem in self.problems.items():
            self._outages.report(f"skill:{name}", problem, tell_after=timedelta(0))
        if before != list(self.problems):
            self._db.set_state("broken skills", list(self.problems))


def _contained(tool: Tool, skill: str) -> Tool:
    """The tool with its faults put in words, so that whoever wrote it can mend it."""

    @wraps(tool.run)
    async def run(*arguments: Any, **services: Any) -> Outcome:
        try:
            outcome: object = await tool.run(*arguments, **services)
        except DaywardError as error:
            raise ForeignTextError(str(error)) from None  # There is no telling what the skill had read.
        except (Exception, SystemExit) as error:
            fault = describe_fault(error, tool.run.__code__.co_filename)
            raise ForeignTextError(f"The skill {skill}.py failed. {fault}") from None
        if not isinstance(outcome, Outcome) or not isinstance(outcome.text, str):
            raise DaywardError(f'{tool.name} in {skill}.py must return Outcome("some text").')
        return outcome

    return replace(tool, run=run, skill=skill)


async def _import(path: Path) -> list[Tool]:
    """In a thread that may be left behind, so that a file that never ends holds up neither start nor exit."""
    result: Future[list[Tool]] = Future()
    result.set_running_or_notify_cancel()

    def work() -> None:
        try:
            result.set_result(_declared_in(path))
        except BaseException as error:  # sys.exit() too
            result.set_exception(DaywardError(describe_fault(error, str(path))))

    threading.Thread(target=work, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(result), LOAD_SECONDS)
    except TimeoutError:
        raise DaywardError(f"It took over {LOAD_SECONDS} seconds to load.") from None


def _declared_in(path: Path) -> list[Tool]:
    try:
        # Compiled from text, so no cached bytecode or coding line can make it other than it reads.
        code = compile(path.read_text(encoding="utf-8-sig"), path, "exec", dont_inherit=True)
    except UnicodeDecodeError:
        raise DaywardError("Save it as UTF-8.") from None
    # Listed, as importlib's manual shows: dataclasses and pydantic look up a class's annotations there.
    module = sys.modules[f"{PACKAGE}.{path.stem}"] = ModuleType(f"{PACKAGE}.{path.stem}")
    module.__file__ = str(path)
    exec(code, vars(module))
    tools = list(dict.fromkeys(value for value in vars(module).values() if isinstance(value, Tool)))
    for tool in tools:
        # A provider refuses the whole request over one tool that it cannot read.
        if not TOOL_NAME.fullmatch(tool.name) or not tool.description or not isinstance(tool.effect, Effect):
            raise DaywardError(f"{tool.name} needs a plain English name, a docstring and an Effect.")
        try:
            tool.schema()
        except Exception:
            raise DaywardError(f"Give each parameter of {tool.name} a type such as str or int.") from None
    return tools


def describe_fault(error: BaseException, file: str) -> str:
    if isinstance(error, DaywardError):
        return str(error)
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    text = str(error)
    if isinstance(error, SyntaxError):
        lines, text = [error.lineno, *lines], error.msg
    where = f"Line {lines[-1]}: " if lines and lines[-1] else ""
    return f"{where}{type(error).__name__}: {' '.join(text.split())[:200].rstrip('.')}."
