"""What a workflow file may say."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, model_validator

from services.core.yaml_file import Place, WrongValue

END = "end"
_ITEM = ("item", "title", "url", "status", "project", "author", "mine")
_CHAT = ("room", "room_name", "thread", "event_id", "sender", "sender_name")
EVENTS = {
    "chat.message": (*_CHAT, "text", "intent", "priority", "is_group", "reports_fault"),
    "jira.created": (*_ITEM, "type", "priority"),
    "jira.updated": (*_ITEM, "type", "priority"),
    "jira.assigned": (*_ITEM, "type", "priority"),
    "gitlab.updated": (*_ITEM, "type"),
    "gitlab.review_requested": (*_ITEM, "type"),
    "gitlab.pipeline_failed": (*_ITEM, "branch", "jobs", "error"),
    "confluence.updated": ("item", "title", "url", "space"),
}
_SLOT = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_SAME = {"true": "yes", "false": "no"}

Values = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]

# Names that a workflow file may still hold, so that its error can say what to write instead.
_PARTS = {
    "fetch_context": "list_food list_drugs",
    "semantic_search": "search_facts",
    "change_fact": "update_fact forget_fact",
    "set_reminder": "add_task",
    "change_reminder": "delete_reminder",
    "log_intake": "log_food log_drug",
    "change_event": "move_event cancel_event",
    "web_search": "image_search",
    "send_message": "send_mail",
    "search_archive": "list_archive open_archive",
    "read_document": "list_documents",
    "change_factor": "correct_factor merge_factors hide_factor",
    "tend_garden": "plant_memory water_garden recall_plant",
    "change_journal": "pin_identity resolve_thread",
    "set_lantern": "dim_lantern",
    "paint": "start_painting paint_rows paint_cells",
    "read_mac_app": "search_mail search_apple_notes look_up_contact read_safari_page",
    "show_on_mac": "reveal_in_finder show_notification",
    "change_apple_reminders": "add_apple_reminder complete_apple_reminder",
    "search_vault": "list_vault",
    "read_note": "list_backlinks file_details",
    "change_note": "edit_note set_note_property move_note",
    "draft_change": "draft_skill draft_persona",
    "search_work_chat": "look_up_work_room look_up_colleague",
    "search_work": "list_my_work",
}
MERGED_INTO = {old: new for new, parts in _PARTS.items() for old in parts.split()}


def _plain(value: object) -> str:
    text = "" if value is None else str(value).casefold()
    return _SAME.get(text, text)


class Condition(BaseModel, extra="forbid", defer_build=True):
    one_of: Values = []
    none_of: Values = []
    contains: Values = []

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"one_of": value}

    def holds(self, value: object) -> bool:
        text = _plain(value)
        words = "|".join(re.escape(word.casefold()) for word in self.contains)
        return (
            (not self.one_of or text in map(_plain, self.one_of))
            and text not in map(_plain, self.none_of)
            and (not words or bool(re.search(rf"(?<![a-z0-9])(?:{words})(?![a-z0-9])", text)))
        )


class Conditional(BaseModel, extra="forbid", defer_build=True):
    when: dict[str, Condition] = {}

    def applies(self, variables: Mapping[str, Any]) -> bool:
        return all(condition.holds(variables.get(name)) for name, condition in self.when.items())


class WorkflowTrigger(Conditional):
    event: str


class WorkflowState(Conditional):
    name: str = Field(pattern=r"^[\w-]+$")
    tool: str | None = None
    arguments: dict[str, Any] = {}
    say: str | None = None
    optional: bool = False
    next: str | None = None
    failed: str | None = None
    rejected: str | None = None


class Switch(BaseModel, defer_build=True):
    """All that is read of a file that is switched off."""

    enabled: bool = True


class Workflow(Switch, extra="forbid"):
    description: str = ""
    trigger: WorkflowTrigger
    states: list[WorkflowState] = Field(min_length=1)

    def starts_on(self, event_type: str, fields: Mapping[str, Any]) -> bool:
        return self.trigger.event == event_type and self.trigger.applies(fields)

    def state(self, name: str) -> WorkflowState:
        return next(state for state in self.states if state.name == name)

    def after(self, state: WorkflowState) -> str:
        names = [*(other.name for other in self.states), END]
        return names[names.index(state.name) + 1]

    @model_validator(mode="after")
    def _check_names(self, info: ValidationInfo) -> Self:
        """The context holds the tools by name. Without one, they are not checked."""
        _require(self.trigger.event, EVENTS, "an event", "trigger", "event")
        fields, names = EVENTS[self.trigger.event], [state.name for state in self.states]
        for name in self.trigger.when:
            _require(name, fields, "a field of this event", "trigger", "when", name)
        for number, state in enumerate(self.states):
            here = ("states", number)
            if state.name in (END, *fields, *names[:number]):
                raise WrongValue(f"{state.name} is taken. Choose another name", *here, "name")
            if bool(state.tool) == bool(state.say) or (state.say and state.arguments):
                raise WrongValue("a state has either `tool` and its `arguments`, or `say`", *here)
            for way in ("next", "failed", "rejected"):
                _require(getattr(state, way) or END, [*names, END], "a state", *here, way)
            used: list[tuple[str, Place]] = [(name, ("when", name)) for name in state.when]
            for name, place in [*used, *_slots({"say": state.say, "arguments": state.arguments}, ())]:
                _require(name, [*fields, *names], "a field of this event, or a state", *here, *place)
            if info.context is not None and state.tool in MERGED_INTO and state.tool not in info.context:
                raise WrongValue(_say_merged(state.tool, info.context), *here, "tool")
            if info.context is not None and state.tool and (state.tool in info.context or not state.optional):
                _require(state.tool, info.context, "a tool that is set up", *here, "tool")
                _check_arguments(state, info.context[state.tool].schema(), here)
        return self


def _say_merged(old: str, tools: Mapping[str, Any]) -> str:
    new = MERGED_INTO[old]
    arguments = (
        f", whose arguments are {', '.join(tools[new].schema()['properties'])}" if new in tools else ""
    )
    return f"{old} is now part of {new}{arguments}"


def _check_arguments(state: WorkflowState, schema: dict[str, Any], here: Place) -> None:
    for name in state.arguments:
        known = schema.get("properties", state.arguments)
        _require(name, known, f"an argument of {state.tool}", *here, "arguments", name)
    for name in schema.get("required", []):
        if name not in state.arguments:
            raise WrongValue(f"{state.tool} needs the argument `{name}`", *here, "tool")


def _require(name: str, known: Iterable[str], what: str, *place: str | int) -> None:
    choices = list(known)
    if name not in choices:
        close = get_close_matches(name, choices, 1, 0.8)
        others = f" Choose from {', '.join(choices)}" if 0 < len(choices) < 20 else ""
        raise WrongValue(f"{name} is not {what}.{f' The nearest is {close[0]}' if close else others}", *place)


def _alternatives(slot: str) -> list[str]:
    return [name.strip() for name in slot.split(" or ")]


def _slots(template: Any, place: Place) -> Iterator[tuple[str, Place]]:
    if isinstance(template, str):
        yield from ((name, place) for slot in _SLOT.findall(template) for name in _alternatives(slot))
    elif isinstance(template, dict | list):
        for key, part in template.items() if isinstance(template, dict) else enumerate(template):
            yield from _slots(part, (*place, key))


def fill(template: Any, variables: Mapping[str, Any], quote: Callable[[str], str] = str) -> Any:
    """In one pass, so that braces in other people's text are never read as a slot."""

    def value(slot: re.Match[str]) -> str:
        found = (variables.get(name) for name in _alternatives(slot[1]))
        return quote(str(next((value for value in found if value not in (None, "")), "")))

    if isinstance(template, dict):
        return {key: fill(part, variables, quote) for key, part in template.items()}
    if isinstance(template, list):
        return [fill(part, variables, quote) for part in template]
    return _SLOT.sub(value, template) if isinstance(template, str) else template
