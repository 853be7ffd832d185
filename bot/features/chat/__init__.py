"""The commands and buttons that steer the conversation itself."""

from assistant.tools.chat.stubs import StubTools
from assistant.tools.chat.undo import UNDO_TOOLS
from bot.core import Core
from bot.feature import Feature
from bot.features.chat.cards import CARDS_COMMANDS
from bot.features.chat.conversation import ConversationCommands
from bot.features.chat.forms import FORMS_COMMANDS
from bot.features.chat.help import HelpCommands
from scheduled_tasks.chat import ChatJobs


def setup(core: Core) -> Feature:
    return Feature(
        skills=[StubTools(core.history).skill(), UNDO_TOOLS],
        commands=[
            *CARDS_COMMANDS,
            *ConversationCommands(core.history).commands(),
            *FORMS_COMMANDS,
            *HelpCommands(core.settings).commands(),
        ],
        jobs=ChatJobs(core.channel.gate).jobs(),
    )
