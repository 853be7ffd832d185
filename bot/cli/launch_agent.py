from pathlib import Path

from bot.cli.table import cli
from config import SETTING_NAMES, load_settings
from services.core import DaywardError

SEARCH_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"


@cli.command("launch-agent", hidden=True)
def launch_agent(label: str, program: Path, plist: Path) -> None:
    """Write the LaunchAgent's file, for setup-launchagent.sh."""
    import plistlib

    from assistant.models.providers import configured_endpoints

    settings = load_settings()
    if not (settings.telegram_bot_token and settings.my_telegram_user_id):
        raise DaywardError("The bot is not set up yet. Run ./run-bot.sh first.")
    configured_endpoints(settings)
    # launchd gives no shell profile, so it is told where the settings are, and must find the same ones there.
    pointers = {
        "DAYWARD_HOME": str(settings.dayward_home),
        "DAYWARD_ENV_FILE": str(settings.dayward_env_file),
    }
    if settings.dayward_base_env_file:
        pointers["DAYWARD_BASE_ENV_FILE"] = str(settings.dayward_base_env_file)
    saved = load_settings(pointers)
    differing = [
        name for name in SETTING_NAMES if getattr(saved, name.lower()) != getattr(settings, name.lower())
    ]
    if differing:
        advice = f"Put {', '.join(differing)} into {settings.dayward_env_file}."
        raise DaywardError(f"launchd cannot see your shell's settings. {advice}")
    output = settings.dayward_home / "logs" / "launchd.log"
    output.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    agent = {
        "Label": label,
        "ProgramArguments": [str(program), "run"],
        "WorkingDirectory": str(program.parent),
        "EnvironmentVariables": pointers | {"PATH": SEARCH_PATH},
        "RunAtLoad": True,
        "KeepAlive": True,
        "ThrottleInterval": 60,
        "MaterializeDatalessFiles": True,
        "StandardOutPath": str(output),
        "StandardErrorPath": str(output),
    }
    plist.write_bytes(plistlib.dumps(agent))
    plist.chmod(0o644)
