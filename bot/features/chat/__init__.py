"""The commands and buttons that steer the conversation itself."""

from assistant.tools.chat import UNDO_TOOLS, stubs_skill
from bot.core import Core
from bot.feature import Feature
from bot.features.chat.cards import CARDS_COMMANDS
from bot.features.chat.conversation import ConversationCommands
from bot.features.chat.forms import FORMS_COMMANDS
from bot.features.chat.help import HelpCommands
from scheduled_tasks.chat import card_jobs


def setup(core: Core) -> Feature:
    return Feature(
        skills=[stubs_skill(core.history), UNDO_TOOLS],
        commands=[
            *CARDS_COMMANDS,
            *ConversationCommands(core.history).commands(),
            *FORMS_COMMANDS,
            *HelpCommands(core.settings).commands(),
        ],
        jobs=card_jobs(core.channel.gate),
    )
