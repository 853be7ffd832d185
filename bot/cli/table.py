"""The commands, in the order of `dayward --help`."""

import typer

from bot.cli import chat, context, demo, doctor, importing, init, jobs, note, run, transcribe

cli = typer.Typer(
    help="A personal assistant that joins your notes and health data, reached through Telegram.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
cli.command()(run.start)
cli.command()(run.run)
cli.command()(init.init)
cli.command()(doctor.doctor)
cli.command()(demo.demo)
cli.command()(chat.chat)
# A note may well begin with "-5 degrees".
cli.command(context_settings={"ignore_unknown_options": True})(note.note)
cli.command()(jobs.jobs)
cli.command()(transcribe.transcribe)
cli.command("import")(importing.import_file)
cli.command()(context.context)
