import re
from datetime import date, timedelta

import pytest

from assistant.turn import read_prompt
from tests.support.fake_model import Reply


def is_for_a_review(request):
    return any(read_prompt(f"reviews_{it}") in request.messages[0]["content"] for it in ("summary", "story"))


def retells(request):
    """A model that repeats the start of as many dated lines as it is asked for, evenly spread."""
    if not is_for_a_review(request):
        return Reply("Hello.")
    text = request.last_user_text
    lines = [line for line in text.splitlines() if re.search(r"\[\d{4}-", line)]
    wanted = min(int(re.search(r"at most (\d+) lines", text)[1]), len(lines))
    told = []
    for line in (lines[step * len(lines) // wanted] for step in range(wanted)):
        label = re.search(r"\[[\d-]{10}\]", line)[0]
        told.append(f"- {line.replace(label, '').strip()[:130]} {label}")
    return Reply("\n".join(told))


@pytest.fixture
def model(model):
    model.respond = retells
    return model


@pytest.fixture
def no_picture(monkeypatch):
    async def skip(drawer, chart):
        return None

    monkeypatch.setattr("services.charts.drawing.ChartDrawer.try_to_draw", skip)


@pytest.fixture
def long_diary(owner):
    """November and December 2026."""
    for day in (date(2026, 11, 1) + timedelta(step) for step in range(61)):
        (owner.vault / f"{day}.md").write_text(f"Event {day:%j}. " + "We walked and talked. " * 30)
