from bot.command import Command, Invocation, Tap


def choose(call: Invocation) -> None:
    call.channel.forms.choose(call.text)


FORMS_COMMANDS: list[Command | Tap] = [Tap("answer", choose, once=True)]
