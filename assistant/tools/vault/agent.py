from dataclasses import replace

from assistant.tool import Effect, Outcome, Skill, Tool, TurnChannel
from assistant.turn import Profile, Turn
from services.core import Clock, DaywardError, exact_date

_TOOLS = ("search_vault", "read_note", "create_note", "change_note")
VAULT_AGENT = Profile("vault_agent", tools=_TOOLS, max_rounds=20)


def vault_agent_skill(clock: Clock) -> Skill:
    async def ask_vault_agent(task: str, *, turn: Turn, channel: TurnChannel) -> Outcome:
        """Hand over a job in the Obsidian vault that takes several steps: finding, reading, creating, editing
        or moving notes. The agent does not see this conversation, so state the whole task."""
        # The same key and label, so the gate treats its calls as the turn's. Its words are not the owner's
        # draft.
        inner = replace(turn, loaded_tools=set(), show=lambda draft: None)
        try:
            report = await channel.runner.ask(
                VAULT_AGENT, inner, f"[{exact_date(clock.local(turn.at))}]\n{task}"
            )
        except DaywardError as error:
            report = f"The job is unfinished. {error} The owner has a receipt for each change that was made."
        finally:
            turn.read(inner.trust)
        return Outcome(report or "The owner has a receipt or a card for each change.", inner.trust)

    tool = Tool(
        ask_vault_agent,
        Effect.READ,
        "Working in your vault",
        keywords="organise organize tidy merge summarise rename folder files links",
    )
    return Skill("vault_agent", [tool])
